"""Features built on the miner: group comparison, pairwise analysis and serving of saved rules."""
