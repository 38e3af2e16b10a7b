"""The learned adversary: its network, its training and its files. Most of it needs torch."""
