"""Whether a cohort's samples are who they say they are, and its clinical variables by class."""

import streamlit as st

from core.cohort import components, swaps
from core.cohort.cohort import Cohort
from core.cohort.store import save_cohort
from core.cohort.table_one import table_one
from pages.widgets.display import finding, numbers, table
from pages.widgets.errors import showing_errors
from pages.widgets.memory import remembered

ACTIONS = {"swap": "Give each to the patient that it fits", "drop": "Drop them"}


def show_mix_ups(cohort: Cohort, key: str) -> None:
    with st.spinner("Matching the layers"):
        found = swaps.swaps(cohort)
    finding(swaps.verdict(cohort))
    if len(found):
        table(found, f"{key}-swaps", numbers("%.0f", "margin"))
        st.caption(
            "Check these against the lab's records. With only two layers, either of them may be the wrong "
            "one."
        )
        with st.expander("Put them right in a new cohort"):
            _mend(cohort, found["sample"].unique().tolist(), key)
    st.subheader("Outlying samples")
    if (far := remembered(f"{key}-outliers", cohort, lambda: components.outliers(cohort))).empty:
        st.markdown("No sample lies far from the rest of its class.")
    else:
        table(far, f"{key}-outliers", numbers("%.1f", "distance"))
        st.caption(
            "A distance of 2 is twice as far from her class as is usual. It may be a poor sample, or rare "
            "biology."
        )


def show_table_one(cohort: Cohort, key: str) -> None:
    rows = remembered(f"{key}-table-one", cohort, lambda: table_one(cohort))
    if len(rows) == 1:
        st.info("The sheet of labels has no clinical column, such as age or stage.")
        return
    table(
        rows.rename(columns={"missing": "Missing", "level": "Value"}), f"{key}-table1", numbers("%.2g", "p")
    )
    st.caption(
        "A patient counts once. Each p-value is for a difference between the classes, and is not adjusted."
    )


def _mend(cohort: Cohort, listed: list[str], key: str) -> None:
    samples = st.multiselect("Samples", listed, placeholder="All that are listed", key=f"{key}-mend-samples")
    action = st.radio(
        "Their profiles", list(ACTIONS), format_func=ACTIONS.__getitem__, key=f"{key}-mend-action"
    )
    name = st.text_input("Name of the new cohort", key=f"{key}-mend-name", width=300)
    if st.button("Save the new cohort", key=f"{key}-mend"):
        with showing_errors():
            save_cohort(swaps.mended(cohort, action, samples), name, replace=False)
            st.session_state["saved"] = name.strip()
            st.rerun()
