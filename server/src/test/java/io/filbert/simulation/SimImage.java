package io.filbert.simulation;

import io.filbert.cluster.port.ReplicaMark;
import io.filbert.memory.PageHeap;
import io.filbert.object.ObjectStore;
import io.filbert.object.ObjectsImage;
import io.filbert.persistence.LogEnd;
import io.filbert.store.image.ImageInput;
import io.filbert.store.image.ImageOutput;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;

/** What a process with a warm restart leaves for the next: its heap, and the real manifest of its objects. */
final class SimImage {
    final PageHeap heap;
    final List<ReplicaMark> marks;

    /** Null without a log. */
    final LogEnd end;

    private final ByteArrayOutputStream manifest = new ByteArrayOutputStream();
    private final long steadyMillis;
    private final long sealedNanos;

    SimImage(SimMember member, Scheduler clock, List<ReplicaMark> marks, LogEnd end) {
        ObjectStore objects = member.engine.objects();
        heap = objects.store().records.heap;
        this.marks = marks;
        this.end = end;
        steadyMillis = objects.nowMillis();
        sealedNanos = clock.now();
        ObjectsImage.settle(objects);
        try (ImageOutput out = new ImageOutput(manifest)) {
            ObjectsImage.save(objects, out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    long nowMillis(Scheduler clock) {
        return steadyMillis + (clock.now() - sealedNanos) / Scheduler.MILLIS;
    }

    void attach(SimMember member, byte[] state) {
        try {
            ObjectsImage image = new ObjectsImage(
                    member.engine.objects(), new ImageInput(new ByteArrayInputStream(manifest.toByteArray())));
            member.cluster.restore(state);
            image.load();
            image.resume();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
