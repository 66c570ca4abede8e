package io.filbert.server.engine.event;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.cluster.table.ClusterMember;
import io.filbert.cluster.table.Release;
import io.filbert.server.buffer.BufferBudget;
import io.filbert.server.config.file.Configs;
import io.filbert.server.sizing.MemoryBudget;
import io.netty.buffer.ByteBuf;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class PeersTest {
    private final ClusterMember self = member(1);
    private final List<ClusterMember> members = List.of(self, member(2));
    private int sent;
    private long nanos;

    @Test
    void aDroppedMemberRepeatsNothingUntilItIsBack() {
        MemoryBudget memory =
                Configs.parse("filbert: {native-memory: {capacity: 64 MiB}}").memoryBudget();
        EventLinks unanswered = new EventLinks() {
            @Override
            public boolean send(ClusterMember to, int partition, byte[] header, ByteBuf payload) {
                sent++;
                return true;
            }

            @Override
            public long queuedBytes(ClusterMember to) {
                return 0;
            }
        };
        EventHub hub = new EventHub(1, () -> self, null, unanswered, new BufferBudget(memory, 1 << 20), () -> nanos);
        hub.viewChanged(members);
        assertThat(sent).isEqualTo(1);

        hub.dropped();
        nanos += TimeUnit.SECONDS.toNanos(1);
        hub.tick();
        assertThat(sent).isEqualTo(1);

        hub.viewChanged(members);
        assertThat(sent).isEqualTo(2);
    }

    private static ClusterMember member(int number) {
        return new ClusterMember(
                new UUID(1, number),
                new UUID(0, number),
                "host",
                number,
                "host",
                "",
                Map.of(),
                Release.of("1.0", 1),
                null,
                false);
    }
}
