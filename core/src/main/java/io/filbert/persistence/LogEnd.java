package io.filbert.persistence;

import java.util.UUID;

/**
 * Where a clean stop has left a log. While the log still ends there, a member that has kept its memory need not read it.
 *
 * @param bases by partition, the address of its last complete copy
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
public record LogEnd(UUID directoryId, long address, long[] bases) {}
