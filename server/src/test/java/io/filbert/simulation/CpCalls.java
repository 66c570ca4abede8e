package io.filbert.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.filbert.catalog.CatalogRequest;
import io.filbert.catalog.Durability;
import io.filbert.catalog.ObjectType;
import io.filbert.protocol.Frames;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import io.filbert.server.catalog.BlockCodec;
import io.filbert.server.config.BlockConfig;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;

/** The requests on the objects of one CP group, as clients write them. None names a partition. */
record CpCalls(String group, long seed) {
    static final long NO_SESSION = -1;

    /** Asks a settled cluster for the group. */
    static CpCalls of(World world, String group) {
        Call call =
                new Call(MessageType.CP_GROUP_CREATE_CP_GROUP, Frames.NO_PARTITION, out -> out.string("any@" + group));
        MessageReader id = ask(world, world.running().get(0), call).response();
        id.begin();
        return new CpCalls(group, id.nextSlice().order(ByteOrder.LITTLE_ENDIAN).getLong());
    }

    /** Runs the clock until a call has ended. */
    static Answer ask(World world, SimMember member, Call call) {
        Answer[] answer = new Answer[1];
        member.connectionOf(CacheClients.ANYBODY).call(call, given -> answer[0] = given);
        assertThat(world.clock.runUntil(() -> answer[0] != null, 60 * Scheduler.SECONDS))
                .as("%s ends", call.type())
                .isTrue();
        return answer[0];
    }

    /** Gives all objects of a type the backups of the world's first map, in a settled cluster. */
    static void configure(World world, ObjectType type, Map<String, Integer> numbers) {
        BlockConfig block = new BlockConfig(world.maps.get(0).sync(), 0, null, true, Durability.SYNCED, numbers);
        boolean[] added = {false};
        world.running()
                .get(0)
                .cluster
                .request(
                        new CatalogRequest.AddBlock(type.named("*"), BlockCodec.encode(block)),
                        answer -> added[0] = true);
        assertThat(world.clock.runUntil(() -> added[0], 10 * Scheduler.SECONDS)).isTrue();
    }

    Call onGroup(MessageType type, long... fixed) {
        return new Call(type, Frames.NO_PARTITION, out -> {
            Arrays.stream(fixed).forEach(out::putLong);
            writeGroup(out);
        });
    }

    Call on(MessageType type, String name, Consumer<MessageWriter> fixed) {
        return new Call(type, Frames.NO_PARTITION, out -> {
            fixed.accept(out);
            writeGroup(out).string(name);
        });
    }

    Call on(MessageType type, String name) {
        return on(type, name, out -> {});
    }

    /** A call of a session's only thread. */
    Call inSession(MessageType type, String name, long session, int invocation, Consumer<MessageWriter> more) {
        return on(type, name, out -> more.accept(out.putLong(session).putLong(1).putUuid(new UUID(8, invocation))));
    }

    Call destroy(String service, String name) {
        return new Call(
                MessageType.CP_GROUP_DESTROY_CP_OBJECT,
                Frames.NO_PARTITION,
                out -> writeGroup(out).string("hz:raft:" + service).string(name));
    }

    private MessageWriter writeGroup(MessageWriter out) {
        return out.begin().frame().putLong(seed).putLong(0).string(group).end();
    }
}
