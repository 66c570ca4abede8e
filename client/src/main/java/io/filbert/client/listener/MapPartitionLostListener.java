package io.filbert.client.listener;

/** Hears that a map has lost the entries of a partition, because all members that held them have died. */
@FunctionalInterface
public interface MapPartitionLostListener {
    /** Is called for each lost partition. */
    void partitionLost(MapPartitionLostEvent event);
}
