package io.filbert.server.engine.executor;

import static io.filbert.server.Calls.key;
import static io.filbert.server.Calls.onKey;
import static io.filbert.server.Calls.onList;
import static io.filbert.server.Calls.onMap;
import static io.filbert.server.Calls.set;
import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.cluster.port.Routing.Admission;
import io.filbert.e2e.harness.Reply;
import io.filbert.e2e.harness.Wire;
import io.filbert.protocol.MessageType;
import io.filbert.server.Calls;
import io.filbert.server.Connection;
import io.filbert.server.ScriptedRouting.Effect;
import io.filbert.server.ScriptedRouting.Kind;
import io.filbert.server.TestMember;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every change is one effect, and nothing else is. */
class EffectsTest {
    private static final int PARTITION = 5;
    private static final byte[] KEY = key(PARTITION, 1);
    private static final byte[] OLD = Wire.data("old");
    private static final byte[] NEW = Wire.data("new");
    private static final byte[] NO_KEY = new byte[0];

    private final TestMember member = new TestMember(TestMember.Layout.ONE_WORKER, 16, 1024);
    private Connection client;

    @BeforeEach
    void connect() throws IOException {
        member.routing.hasBackups = true;
        client = member.connect();
    }

    @AfterEach
    void close() throws IOException {
        member.close();
    }

    @Test
    void callsOnOneKey() throws IOException {
        // The call, the value that it expects, and its effect on an absent key and on a present one.
        String table = """
                SET                         -    PUT  PUT
                SET_WITH_MAX_IDLE           -    PUT  PUT
                PUT                         -    PUT  PUT
                PUT_WITH_MAX_IDLE           -    PUT  PUT
                PUT_TRANSIENT               -    PUT  PUT
                PUT_TRANSIENT_WITH_MAX_IDLE -    PUT  PUT
                TRY_PUT                     -    PUT  PUT
                PUT_IF_ABSENT               -    PUT  -
                PUT_IF_ABSENT_WITH_MAX_IDLE -    PUT  -
                REPLACE                     -    -    PUT
                REPLACE_IF_SAME             old  -    PUT
                REPLACE_IF_SAME             odd  -    -
                REMOVE                      -    -    REMOVE
                REMOVE_IF_SAME              old  -    REMOVE
                REMOVE_IF_SAME              odd  -    -
                DELETE                      -    -    REMOVE
                TRY_REMOVE                  -    -    REMOVE
                EVICT                       -    -    REMOVE
                GET                         -    -    -
                CONTAINS_KEY                -    -    -
                GET_ENTRY_VIEW              -    -    -
                """;
        int number = 0;
        for (String line : table.lines().toList()) {
            String[] row = line.split(" +", -1);
            byte[][] values = row[1].equals("-") ? new byte[][] {NEW} : new byte[][] {Wire.data(row[1]), NEW};
            for (int present = 0; present <= 1; present++) {
                byte[] key = key(PARTITION, number++);
                if (present == 1) {
                    effectsOf(set(1, key, OLD));
                }
                List<Effect> expected = switch (row[2 + present]) {
                    case "PUT" -> List.of(Effect.put(key, NEW, present));
                    case "REMOVE" -> List.of(Effect.without(Kind.REMOVE, key));
                    default -> List.of();
                };
                assertThat(effectsOf(onKey(MessageType.valueOf("MAP_" + row[0]), 2, key, values)))
                        .as(line)
                        .isEqualTo(expected);
            }
        }
    }

    @Test
    void aPutAllHasOneForEachEntryAndAMalformedOneNone() throws IOException {
        byte[] other = key(PARTITION, 2);
        assertThat(effectsOf(onList(MessageType.MAP_PUT_ALL, 1, PARTITION, List.of(KEY, OLD, other, OLD, KEY, NEW))))
                .containsExactly(Effect.put(KEY, OLD, 0), Effect.put(other, OLD, 0), Effect.put(KEY, NEW, 1));

        for (List<byte[]> items : List.of(List.of(KEY, OLD, other), List.of(KEY, OLD, key(PARTITION + 1, 1), OLD))) {
            Reply reply = client.call(onList(MessageType.MAP_PUT_ALL, 2, PARTITION, items));
            assertThat(reply.errorCode()).isEqualTo(Reply.ILLEGAL_ARGUMENT);
        }
        assertThat(member.routing.takeEffects(PARTITION)).isEmpty();
    }

    /** Backups have to forget a destroyed map even where it is empty. */
    @ParameterizedTest
    @CsvSource({"MAP_CLEAR, CLEAR, 0", "MAP_EVICT_ALL, CLEAR, 0", "CLIENT_DESTROY_PROXY, DESTROY, 1"})
    void emptyingAMapHasOneForEachPartition(MessageType type, Kind kind, int inEmptyPartition) throws IOException {
        effectsOf(set(1, KEY, OLD));
        effectsOf(set(2, key(PARTITION, 2), OLD));

        assertThat(effectsOf(onMap(type, 3))).containsExactly(Effect.without(kind, NO_KEY));
        assertThat(member.routing.takeEffects(PARTITION + 1)).hasSize(inEmptyPartition);
    }

    @Test
    void aWriteThatFindsNoRoomHereOrOnABackupHasNone() throws IOException {
        effectsOf(set(1, KEY, OLD));

        assertThat(client.call(set(2, KEY, Calls.value(16 << 20, 0))).errorCode())
                .isEqualTo(Reply.NATIVE_OUT_OF_MEMORY);
        member.routing.setAdmissions(PARTITION, Admission.NO_ROOM);
        assertThat(client.call(set(3, KEY, NEW)).errorCode()).isEqualTo(Reply.NATIVE_OUT_OF_MEMORY);
        assertThat(client.call(onList(MessageType.MAP_PUT_ALL, 4, PARTITION, List.of(KEY, NEW)))
                        .errorCode())
                .isEqualTo(Reply.NATIVE_OUT_OF_MEMORY);

        assertThat(client.call(onKey(MessageType.MAP_REMOVE, 5, KEY)).value()).isEqualTo(OLD);
        assertThat(member.routing.takeEffects(PARTITION)).containsExactly(Effect.without(Kind.REMOVE, KEY));
    }

    private List<Effect> effectsOf(List<Wire.Frame> request) throws IOException {
        client.call(request).requireSuccess();
        return member.routing.takeEffects(PARTITION);
    }
}
