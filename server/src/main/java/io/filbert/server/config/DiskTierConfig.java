package io.filbert.server.config;

import io.filbert.store.disk.DiskTier;
import java.nio.file.Path;

/** The disk behind memory. */
public record DiskTierConfig(Path directory, DiskTier.Settings settings) {}
