package io.filbert.object;

/** The settings that every stored object has, whatever its structure. */
public interface ReplicaSettings {
    int syncBackups();

    int asyncBackups();

    /** With {@link #minMembersToWrite}, the object's split-brain protection; 0 for none. */
    int minMembersToRead();

    int minMembersToWrite();
}
