"""Each page's tabs, in a folder named after the page."""
