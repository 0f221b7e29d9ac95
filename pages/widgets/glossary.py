"""The words that a biologist may not know, within reach on every page."""

import streamlit as st

WORDS = {
    "Layer": "One assay, such as mRNA or methylation.",
    "Feature": "One thing that an assay measures, such as a gene.",
    "Call": "The subtype that a model gives a patient.",
    "Fold": "A group of patients kept aside, to test a model that learnt only from the others.",
    "Validation patients": "Training patients on whom a model's confidence is checked and corrected.",
    "ECE": "The average gap between how sure a model says it is and how often it is right.",
    "Prediction set": "The subtypes that cannot be ruled out for a patient, by conformal prediction.",
    "Ablation": "Hiding one feature, to see how much worse the calls get.",
    "q": "The share of findings this strong that you should expect to be false.",
}


def glossary() -> None:
    with st.popover("Glossary", icon=":material/dictionary:", type="tertiary"):
        st.markdown("\n".join(f"- **{word}.** {meaning}" for word, meaning in WORDS.items()))
