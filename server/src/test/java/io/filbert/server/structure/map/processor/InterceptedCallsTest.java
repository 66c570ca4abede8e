package io.filbert.server.structure.map.processor;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.object.WaitQueue;
import io.filbert.protocol.MessageWriter;
import io.filbert.server.TestMember;
import io.filbert.server.engine.Blocking;
import io.filbert.server.engine.Request;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class InterceptedCallsTest {
    /** Every {@code putAll} waits in this way, also on a map that has no interceptors. */
    @Test
    void aWriteThatHasReachedItsDatabaseStaysInDoubt() throws IOException {
        Blocking afterStore = new Blocking() {
            @Override
            public boolean await(Request request, long patienceMillis, WaitQueue.Signal signal) {
                return false;
            }

            @Override
            public void timedOut(MessageWriter out) {}

            @Override
            public boolean hasReachedDatabase(Request request) {
                return true;
            }
        };
        try (TestMember member = new TestMember(TestMember.Layout.ONE_WORKER)) {
            Blocking both = new InterceptedCalls(member.engine(), null, null, null).before(afterStore);

            assertThat(both.hasReachedDatabase(new Request(member.engine()))).isTrue();
        }
    }
}
