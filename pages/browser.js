// Two repairs to Streamlit's use of the browser. They are made once for each visit.
if (!window.subtyperMended) {
    window.subtyperMended = true;

    // Streamlit adds a step to the history whenever the address changes. Only another page deserves one.
    const pushState = history.pushState.bind(history);
    history.pushState = (state, title, address) => {
        const samePage = new URL(address, location.href).pathname === location.pathname;
        return samePage ? history.replaceState(state, title, address) : pushState(state, title, address);
    };

    // Streamlit remembers light or dark only for the page on which the visit began.
    const setItem = Storage.prototype.setItem;
    Storage.prototype.setItem = function (key, value) {
        setItem.call(this, key, value);
        const version = key.match(/^stActiveTheme-.*(-v\d+)$/)?.[1];
        for (const link of version ? document.querySelectorAll("[data-testid=stSidebarNavLink]") : []) {
            setItem.call(this, `stActiveTheme-${link.pathname}${version}`, value);
        }
    };
}
