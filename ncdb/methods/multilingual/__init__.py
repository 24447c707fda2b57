"""The default method, and those that `ncdb fit` derives from it."""
