package io.filbert.store.disk.log;

import io.filbert.store.image.ImageInput;
import io.filbert.store.image.ImageOutput;
import java.io.IOException;

/**
 * A stretch of the log that is filled once and then freed as a whole. Its entries are of about one size, so the share of
 * them that is live is about the share of its bytes, and nothing has to be kept for each entry. Guarded by its {@link Log}.
 */
final class LogSegment {
    enum State {
        FREE,
        OPEN,
        SEALED,
        CLEANING
    }

    final int number;
    State state = State.FREE;

    // Fixed while it has entries, and so read without the lock.
    volatile int generation;
    volatile int sizeClass;

    /** What each of its entries counts for in its map's bytes. */
    volatile int weightBytes;

    int usedPages;

    /** Once it is sealed: the pages that hold blocks. */
    int blockPages;

    int writtenEntries;
    int liveEntries;

    /** Cleaning has left entries in it, which it could not read. */
    long retryAtMillis;

    LogSegment(int number) {
        this.number = number;
    }

    long liveBytes() {
        return writtenEntries == 0 ? 0 : (long) usedPages * Device.PAGE_BYTES * liveEntries / writtenEntries;
    }

    void save(ImageOutput out) throws IOException {
        out.writeUTF((state == State.CLEANING ? State.SEALED : state).name());
        for (int field :
                new int[] {generation, sizeClass, weightBytes, usedPages, blockPages, writtenEntries, liveEntries}) {
            out.writeInt(field);
        }
    }

    void load(ImageInput in) throws IOException {
        state = State.valueOf(in.readUTF());
        generation = in.readInt();
        sizeClass = in.readInt();
        weightBytes = in.readInt();
        usedPages = in.readInt();
        blockPages = in.readInt();
        writtenEntries = in.readInt();
        liveEntries = in.readInt();
    }
}
