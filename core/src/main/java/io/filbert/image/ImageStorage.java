package io.filbert.image;

import io.filbert.cluster.port.ReplicaMark;
import io.filbert.cluster.port.Storage;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Stands for the disk of a member that has an image and no log. Memory is all there is, so no change has to wait. */
public final class ImageStorage implements Storage {
    // By partition, each guarded by its lock.
    private final ReplicaMark[] marks;
    private final long[] positions;

    private final String directory;
    private final Consumer<byte[]> stateSaver;
    private final Runnable beforeMark;

    /** {@code beforeMark} runs when a table gives this member a place, and so before it can get any entry. */
    public ImageStorage(String directory, List<ReplicaMark> first, Consumer<byte[]> stateSaver, Runnable beforeMark) {
        marks = first.toArray(ReplicaMark[]::new);
        positions = first.stream().mapToLong(ReplicaMark::position).toArray();
        this.directory = directory;
        this.stateSaver = stateSaver;
        this.beforeMark = beforeMark;
    }

    /** The last marks with the last positions. Nothing changes them any more, or yet. */
    public List<ReplicaMark> marks() {
        return IntStream.range(0, marks.length)
                .mapToObj(p -> marks[p].position() == ReplicaMark.SUSPECT
                        ? marks[p]
                        : new ReplicaMark(marks[p].epoch(), positions[p], marks[p].index()))
                .toList();
    }

    @Override
    public String directory() {
        return directory;
    }

    @Override
    public long ticket(int partition) {
        return 0;
    }

    @Override
    public boolean isDone(int partition, long ticket) {
        return true;
    }

    @Override
    public void requireSync(int partition) {}

    @Override
    public void setPosition(int partition, long position) {
        positions[partition] = position;
    }

    @Override
    public void mark(int partition, ReplicaMark mark) {
        beforeMark.run();
        marks[partition] = mark;
        positions[partition] = mark.position();
    }

    @Override
    public void saveState(byte[] state, Runnable done) {
        stateSaver.accept(state);
        done.run();
    }
}
