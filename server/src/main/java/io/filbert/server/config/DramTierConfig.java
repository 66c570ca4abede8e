package io.filbert.server.config;

import io.filbert.store.tier.DramTier;

/** The DRAM in front of persistent memory. Its capacity covers its page metadata too. */
public record DramTierConfig(long capacityBytes, DramTier.Settings settings) {}
