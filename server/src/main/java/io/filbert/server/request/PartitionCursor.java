package io.filbert.server.request;

/** A partition, and how far a query has walked it. */
record PartitionCursor(int partition, long cursor) {}
