package io.filbert.server.engine.executor;

import static io.filbert.server.Calls.key;
import static io.filbert.server.Calls.onMap;
import static io.filbert.server.Calls.put;
import static io.filbert.server.Calls.value;
import static io.filbert.server.TestMember.PARTITIONS;
import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.e2e.harness.Reply;
import io.filbert.e2e.harness.Wire.Frame;
import io.filbert.protocol.MessageType;
import io.filbert.server.Connection;
import io.filbert.server.TestMember;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class HandoffTest {
    private static final int ROUNDS = 3;

    @Test
    void whoeverReadsARequestItsShardIsEnteredAtHomeAndInOrder() throws IOException {
        try (TestMember member = new TestMember(TestMember.Layout.ON_NODE_0)) {
            // Connections go to the workers in turn.
            for (int number = 0; number < 2; number++) {
                Connection client = member.connect();
                List<List<Frame>> requests = new ArrayList<>();
                for (int id = 0; id < ROUNDS * PARTITIONS; id++) {
                    requests.add(put(id, key(id % PARTITIONS, number), valueOf(id)));
                }
                client.sendAll(requests);
                List<Integer> answered = new ArrayList<>();
                while (answered.size() < requests.size()) {
                    Reply reply = client.receive();
                    int id = (int) reply.correlationId();
                    assertThat(reply.value()).isEqualTo(id < PARTITIONS ? null : valueOf(id - PARTITIONS));
                    answered.add(id);
                }
                assertThat(answered).doesNotHaveDuplicates();
                int entries = (number + 1) * PARTITIONS;
                assertThat(client.call(onMap(MessageType.MAP_SIZE, 1)).firstInt())
                        .isEqualTo(entries);
                assertThat(client.call(onMap(MessageType.MAP_ENTRY_SET, 2)).frames())
                        .hasSize(2 * entries + 3);
            }

            Thread[] byHome = new Thread[2];
            for (int partition = 0; partition < PARTITIONS; partition++) {
                Thread enterer = member.routing.onlyEnterer(partition);
                assertThat(byHome[member.homeOf(partition)]).isIn(null, enterer);
                assertThat(enterer).isNotNull();
                byHome[member.homeOf(partition)] = enterer;
            }
            assertThat(byHome).doesNotContainNull().doesNotHaveDuplicates();
        }
    }

    /** A few are larger than the buffer in which requests are gathered. */
    private static byte[] valueOf(int id) {
        return value(id % 50 == 0 ? 20_000 : 4 + id % 100, id);
    }
}
