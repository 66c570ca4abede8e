package io.filbert.server.backup.format;

import io.filbert.protocol.HeapMessageWriter;
import io.filbert.server.wire.WireSamples;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Members of two releases pass a backup's orders and answers to each other. */
class BackupSamplesTest {
    @Test
    void eachOrderIsAsInLevel1() {
        Order read = new Order.Read(new Selection(List.of("carts*")), true, List.of(-7L));
        WireSamples.check(1, "backup-read", Order.class, read);
        WireSamples.check(1, "backup-hold", Order.class, new Order.Hold(3));
        WireSamples.check(1, "backup-release", Order.class, new Order.Release(3));
        WireSamples.check(1, "backup-end", Order.class, new Order.End());
    }

    @Test
    void aChunkAndAMarkAreAsInLevel1() {
        RecordOutput records = new RecordOutput();
        records.restart(270);
        HeapMessageWriter out = new HeapMessageWriter();
        new Chunk(270, -7, 2, true, records.records()).write(out);
        new Mark(270, -7, 3, 1000).write(out);
        WireSamples.check(1, "backup-frames", out.toArray());
    }
}
