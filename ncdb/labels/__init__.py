"""The second paper: wordnets, label sheets and classifiers."""
