package io.filbert.e2e;

import static io.filbert.e2e.harness.Wire.data;
import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.e2e.harness.EndToEnd;
import io.filbert.e2e.harness.MemberProcess;
import io.filbert.e2e.harness.RawClient;
import io.filbert.e2e.harness.Reply;
import io.filbert.e2e.harness.SharedMembers;
import io.filbert.e2e.harness.Wire;
import io.filbert.e2e.harness.Wire.Frame;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Unlike Hazelcast, Filbert keeps {@code clear} and {@code size} in order with a connection's other requests. */
@EndToEnd
final class PipelineOrderIT {
    private static final String MAP = "pipeline";
    private static final int KEYS = 1000;

    @Test
    void clearRemovesTheWritesBeforeItAndNoneAfterIt() throws IOException {
        var requests = new ArrayList<List<Frame>>();
        for (int key = 0; key < 2 * KEYS; key++) {
            requests.add(Wire.set(requests.size(), MAP, data(key), data("before")));
        }
        requests.add(Wire.wholeMap(Wire.MAP_CLEAR, requests.size(), MAP));
        for (int key = 0; key < KEYS; key++) {
            requests.add(Wire.set(requests.size(), MAP, data(key), data("after")));
        }
        int size = requests.size();
        requests.add(Wire.wholeMap(Wire.MAP_SIZE, size, MAP));
        requests.add(Wire.get(size + 1, MAP, data(0)));
        requests.add(Wire.get(size + 2, MAP, data(KEYS)));
        requests.add(Wire.wholeMap(Wire.MAP_CLEAR, size + 3, MAP));

        MemberProcess member = SharedMembers.filbert();
        try (RawClient raw = RawClient.authenticated(member)) {
            List<Reply> replies = raw.callAll(requests).stream()
                    .map(Reply::requireSuccess)
                    .sorted(Comparator.comparingLong(Reply::correlationId))
                    .toList();
            assertThat(replies.get(size).firstInt()).isEqualTo(KEYS);
            assertThat(replies.get(size + 1).value()).isEqualTo(data("after"));
            assertThat(replies.get(size + 2).value()).isNull();
        }
    }
}
