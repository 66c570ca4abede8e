package io.filbert.server.backup.format;

import io.filbert.wire.Tag;
import java.util.List;

/** What a backup asks of one member. Any may be lost, late or repeated. */
public sealed interface Order {
    /** An attempt at a cut that holds no write and gets no mark. */
    int REHEARSAL = 0;

    /**
     * Asks for the next {@link Chunk}s. The first such order begins the backup on that member.
     *
     * @param upToCut whether only the chunks before the last {@link Hold} are wanted
     * @param broken the streams of which the command has missed a chunk, and which have to begin anew
     */
    @Tag(1)
    record Read(Selection selection, boolean upToCut, List<Long> broken) implements Order {}

    /** Makes writes wait, and marks the place in each stream. Attempts count from 1. */
    @Tag(2)
    record Hold(int attempt) implements Order {}

    /** Lets writes go on. The answer has a {@link Mark} for each partition that has not changed since its hold. */
    @Tag(3)
    record Release(int attempt) implements Order {}

    @Tag(4)
    record End() implements Order {}
}
