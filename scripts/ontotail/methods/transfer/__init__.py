"""Methods that transfer the labels of similar training instances, the donors."""
