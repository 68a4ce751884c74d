"""Getting back: taking back a write, and putting tasks back as a revision has them."""
