package io.filbert.client;

/** A source of ids that are unique in the cluster, and roughly in the order of time. */
public interface FlakeIdGenerator extends DistributedObject {
    /** Returns an id. The client fetches a hundred at a time, and uses them for up to ten minutes. */
    long newId();
}
