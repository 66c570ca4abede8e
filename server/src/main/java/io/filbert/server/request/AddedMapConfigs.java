package io.filbert.server.request;

import io.filbert.map.Maps;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.Frames;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.RequestException;
import io.filbert.server.config.ConfigException;
import io.filbert.server.config.MapBlocks;
import io.filbert.server.config.MapConfig;
import io.filbert.server.config.MapConfigs;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Serves {@code addMapConfig}. An added block reaches all members, joiners too, by the way that schemas take.
 *
 * <p>A map's settings must be the same on every member and cannot change while it has entries. So the owners are asked
 * first, and a block that would change such a map is refused.
 */
public final class AddedMapConfigs {
    private static final int MAX_KEYS_BYTES = 64 << 10;

    /** What a call in progress counts as in its connection's backlog. */
    private static final int CALL_BYTES = 64 << 10;

    private static final Logger LOG = LoggerFactory.getLogger(AddedMapConfigs.class);

    private final MapBlocks blocks;
    private final Maps maps;
    private final Executor control;
    private final Schemas.Publisher publisher;
    private final IntConsumer raiseBackupCount;

    /** YAML is read on {@code control}, which is also where {@link #learn} is called. */
    public AddedMapConfigs(
            MapBlocks blocks, Maps maps, Executor control, Schemas.Publisher publisher, IntConsumer raiseBackupCount) {
        this.blocks = blocks;
        this.maps = maps;
        this.control = control;
        this.publisher = publisher;
        this.raiseBackupCount = raiseBackupCount;
    }

    public MapConfigs current() {
        return blocks.current();
    }

    /** Takes something that a member has published. Returns false if it is no map block. */
    public boolean learn(byte[] published) {
        MessageReader message =
                new MessageReader().wrapRequest(HeapMessageWriter.littleEndian(published), 0, published.length);
        if (message.type() != MessageType.DYNAMIC_CONFIG_ADD_MAP_CONFIG.id()) {
            return false;
        }
        blocks.add(message.nextString(ClientCalls.MAX_NAME_BYTES), message.nextString(MAX_KEYS_BYTES));
        raiseBackupCount.accept(blocks.current().maxBackupCount());
        for (String map : maps.renewSettings()) {
            LOG.warn(
                    "The map '{}' got entries while its configuration was added. It keeps its settings until it is destroyed",
                    map);
        }
        return true;
    }

    void serve(Session session, Request request) {
        new Call(session, request).askOwners();
    }

    /** Gathers on the connection's worker, then decides on the control thread. */
    private final class Call {
        private final Session session;
        private final long correlationId;
        private final MapConfigMessage message;
        private final FanOut fanOut;
        private final Set<String> mapsWithEntries = new HashSet<>();

        Call(Session session, Request request) {
            this.session = session;
            correlationId = request.correlationId;
            message = MapConfigMessage.read(request.message);
            fanOut = new FanOut(session, request);
        }

        void askOwners() {
            session.backlog.requests.accept(CALL_BYTES);
            fanOut.ask(
                    MessageType.PARTITION_FILLED_MAPS, fanOut.onePartitionPerMember(), step -> {}, this::gather, () -> {
                        if (fanOut.hasFailed()) {
                            answer(null);
                        } else {
                            control.execute(this::decide);
                        }
                    });
        }

        private void gather(MessageReader names) {
            while (names.hasNext()) {
                mapsWithEntries.add(names.nextString(ClientCalls.MAX_NAME_BYTES));
            }
        }

        private void decide() {
            try {
                MapConfig block = blocks.read(message.name(), message.keys());
                if (block.equals(blocks.named(message.name()))) {
                    answer(null);
                    return;
                }
                check(block);
                HeapMessageWriter out = new HeapMessageWriter();
                out.beginRequest(MessageType.DYNAMIC_CONFIG_ADD_MAP_CONFIG, 0, Frames.NO_PARTITION);
                out.string(message.name()).string(message.keys()).endMessage();
                publisher.publish(
                        out.toArray(),
                        members -> answer(block.equals(blocks.named(message.name())) ? null : conflict()));
            } catch (ConfigException e) {
                answer(invalid(String.valueOf(e.getMessage())));
            } catch (RuntimeException e) {
                answer(Failures.toError(e));
            }
        }

        private void check(MapConfig block) {
            if (blocks.named(message.name()) != null) {
                throw conflict();
            }
            if (blocks.isFull()) {
                throw invalid("Clients can add at most " + MapBlocks.MAX_ADDED + " map configurations");
            }
            MapConfigs after = blocks.with(message.name(), block);
            for (String map : mapsWithEntries) {
                if (!after.forName(map).equals(blocks.current().forName(map))) {
                    throw invalid("This configuration would change the map '" + map
                            + "', which has entries; clear or destroy it first");
                }
            }
        }

        private RequestException conflict() {
            return invalid("There is another configuration named '" + message.name() + "' already");
        }

        /** Without an error of its own, the answer is that of the owners. */
        private void answer(@Nullable RequestException error) {
            session.dispatcher.post(() -> {
                session.backlog.requests.accept(-CALL_BYTES);
                if (error != null) {
                    session.dispatcher.replies.error(correlationId, error, null);
                } else {
                    fanOut.respond(response -> {});
                }
            });
        }
    }

    private static RequestException invalid(String problem) {
        return new RequestException(ErrorCode.INVALID_CONFIGURATION, problem);
    }
}
