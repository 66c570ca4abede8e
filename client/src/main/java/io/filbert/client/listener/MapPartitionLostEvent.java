package io.filbert.client.listener;

/** The loss of a map's entries in one partition. */
public interface MapPartitionLostEvent {
    /** Returns the map's name. */
    String getName();

    /** Returns the partition's number. */
    int getPartitionId();
}
