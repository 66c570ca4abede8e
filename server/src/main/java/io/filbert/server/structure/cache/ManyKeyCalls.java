package io.filbert.server.structure.cache;

import static io.filbert.server.engine.Operation.Access.READ;
import static io.filbert.server.engine.Operation.Access.WRITE;
import static io.filbert.server.engine.Operation.onConnection;
import static io.filbert.server.structure.cache.CacheStructure.need;

import io.filbert.catalog.ObjectName;
import io.filbert.object.NameKey;
import io.filbert.protocol.Frames;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import io.filbert.protocol.RequestException;
import io.filbert.server.buffer.Buffer;
import io.filbert.server.buffer.Outbox;
import io.filbert.server.config.Permission.Action;
import io.filbert.server.engine.Entries;
import io.filbert.server.engine.Need;
import io.filbert.server.engine.Operation;
import io.filbert.server.engine.Request;
import io.filbert.server.engine.Session;
import io.filbert.server.engine.call.Call;
import io.filbert.server.engine.call.ListCall;
import io.filbert.server.structure.map.MapServices;
import io.filbert.server.structure.map.MapWalks;
import io.filbert.server.structure.map.store.Backing;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** The calls on many keys of a cache, and on all. They run on their connection's worker, in {@link KeySteps} and walks. */
final class ManyKeyCalls {
    private static final int PARTITIONS_AT_ONCE = 4;

    private final MapServices services;
    private final Caches caches;
    private final CacheListeners listeners;
    private final MapWalks walks;

    /** The keys of a request, or its keys and values, and the policy that it gives them. */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    private record Given(Cache cache, Buffer items, byte @Nullable [] policy) {
        void writePolicy(MessageWriter out) {
            if (policy == null) {
                out.nullFrame();
            } else {
                out.bytes(policy);
            }
        }
    }

    ManyKeyCalls(MapServices services, Caches caches, CacheListeners listeners) {
        this.services = services;
        this.caches = caches;
        this.listeners = listeners;
        walks = new MapWalks(services, caches.maps);
    }

    List<Operation> operations() {
        Need toRead = need(Action.READ);
        Need toRemove = need(Action.REMOVE);
        return List.of(
                onConnection(MessageType.CACHE_SIZE, READ, toRead, ofCache(walks::size)),
                onConnection(MessageType.CACHE_CLEAR, WRITE, toRemove, ofCache(walks::clear)),
                onConnection(MessageType.CACHE_ITERATE, READ, toRead, ofCache(this::iterate)),
                onConnection(MessageType.CACHE_ITERATE_ENTRIES, READ, toRead, ofCache(this::iterate)),
                onConnection(MessageType.CACHE_GET_ALL, READ, toRead, this::getAll),
                onConnection(MessageType.CACHE_LOAD_ALL, WRITE, toRead, this::loadAll),
                onConnection(MessageType.CACHE_PUT_ALL, WRITE, need(Action.PUT), this::putAll),
                onConnection(MessageType.CACHE_SET_EXPIRY_POLICY, WRITE, toRemove, this::setExpiryPolicy),
                onConnection(MessageType.CACHE_REMOVE_ALL_KEYS, WRITE, toRemove, this::removeKeys),
                onConnection(MessageType.CACHE_REMOVE_ALL, WRITE, toRemove, this::removeAll));
    }

    /** Refuses the call unless its cache exists. */
    private Operation.OnConnection ofCache(Operation.OnConnection handler) {
        return (session, request) -> {
            int start = request.message.position();
            caches.require(request.nextName());
            request.message.seek(start);
            handler.run(session, request);
        };
    }

    private void iterate(Session session, Request request) {
        new IteratorPage(walks, session, request).fetch();
    }

    private void getAll(Session session, Request request) {
        Given given = read(request, false, true);
        ListCall call = new ListCall(session, request.type, request.correlationId);
        KeySteps.Form get = new KeySteps.Form() {
            @Override
            public void write(MessageWriter out, Consumer<MessageWriter> item) {
                item.accept(out.string(given.cache.name()));
                given.writePolicy(out);
            }

            @Override
            public void take(MessageReader reply, Consumer<MessageWriter> key) {
                if (!reply.skipNull()) {
                    reply.nextData();
                    Outbox out = session.worker.outbox;
                    int mark = out.position();
                    key.accept(out);
                    out.bytes(reply.buffer(), reply.frameOffset(), reply.frameLength());
                    call.add(out.cut(mark));
                }
            }
        };
        new KeySteps(call, MessageType.CACHE_GET, get, given.items, false, () -> call.respondWithList(rest -> {}))
                .advance();
    }

    private void loadAll(Session session, Request request) {
        boolean replaces = request.message.fixedByte(0) != 0;
        int start = request.message.position();
        Given given = read(request, false, false);
        Call call = new Call(session, request);
        Backing backing = Backing.of(caches.maps.get(new NameKey().set(given.cache.name())));
        if (backing != null && given.cache.config().loader() != null && given.cache.loadsInBatches(replaces)) {
            List<byte[]> keys = new ArrayList<>();
            given.items.release();
            request.message.seek(start);
            request.nextName();
            for (request.message.begin(); !request.message.skipEnd(); ) {
                keys.add(Entries.nextData(request.message));
            }
            services.stores()
                    .calls
                    .load(call, backing, keys, replaces, given.cache.entry().id(), call::respond);
            return;
        }
        KeySteps.Form load = (out, item) -> item.accept(out.putBoolean(replaces).string(given.cache.name()));
        new KeySteps(call, MessageType.PARTITION_CACHE_LOAD, load, given.items, false, call::respond).advance();
    }

    /** A client sends one for each partition, and waits for one completion. */
    private void putAll(Session session, Request request) {
        int completionId = request.message.fixedInt(0);
        int partition = request.hasValidPartition() ? request.partition : Frames.NO_PARTITION;
        Given given = read(request, true, true);
        Call call = new Call(session, request);
        KeySteps.Form put = (out, item) -> {
            item.accept(
                    out.putBoolean(false).putInt(CacheListeners.NO_COMPLETION).string(given.cache.name()));
            given.writePolicy(out);
        };
        Runnable end =
                () -> listeners.complete(call, given.cache.entry().name(), completionId, partition, call::respond);
        new KeySteps(call, MessageType.CACHE_PUT, put, given.items, true, end).advance();
    }

    /** It answers whether any key had an entry. */
    private void setExpiryPolicy(Session session, Request request) {
        Given given = read(request, false, true);
        Call call = new Call(session, request);
        boolean[] found = {false};
        KeySteps.Form set = new KeySteps.Form() {
            @Override
            public void write(MessageWriter out, Consumer<MessageWriter> item) {
                item.accept(out.string(given.cache.name()));
                given.writePolicy(out);
            }

            @Override
            public void take(MessageReader reply, Consumer<MessageWriter> key) {
                found[0] |= reply.fixedByte(0) != 0;
            }
        };
        Runnable end = () -> call.respond(out -> out.putBoolean(found[0]));
        new KeySteps(call, MessageType.PARTITION_CACHE_SET_EXPIRY, set, given.items, false, end).advance();
    }

    private void removeKeys(Session session, Request request) {
        int completionId = request.message.fixedInt(0);
        Given given = read(request, false, false);
        Call call = new Call(session, request);
        remove(call, given.cache, given.items, () -> endRemoval(call, given.cache, completionId));
    }

    /** If nobody could tell the difference, it drops whole partitions. */
    private void removeAll(Session session, Request request) {
        int completionId = request.message.fixedInt(0);
        Cache cache = caches.require(request.nextName());
        ObjectName name = cache.entry().name();
        Call call = new Call(session, request);
        Runnable end = () -> endRemoval(call, cache, completionId);
        if (!cache.writesThrough()
                && !cache.block().statisticsEnabled()
                && !services.engine().events().hasListeners(name)) {
            walks.empty(call, name, false, total -> end.run());
            return;
        }
        Call.Steps scan = new Call.Steps() {
            @Override
            public void write(long position, MessageWriter out) {
                walks.writeScan(cache.name(), position, false, out);
            }

            @Override
            public void take(Buffer reply, LongConsumer next) {
                long position = MapWalks.trimToItems(reply);
                remove(call, cache, reply, () -> next.accept(position));
            }

            @Override
            public boolean isSatisfied() {
                return call.hasFailed();
            }
        };
        call.walk(MessageType.PARTITION_SCAN, MapWalks.FIRST_POSITION, PARTITIONS_AT_ONCE, scan, end);
    }

    private static void remove(Call call, Cache cache, Buffer keys, Runnable then) {
        KeySteps.Form remove = (out, item) -> {
            item.accept(out.putInt(CacheListeners.NO_COMPLETION).string(cache.name()));
            out.nullFrame();
        };
        new KeySteps(call, MessageType.CACHE_REMOVE, remove, keys, false, then).advance();
    }

    /** The client waits for a completion from every partition. */
    private void endRemoval(Call call, Cache cache, int completionId) {
        listeners.complete(call, cache.entry().name(), completionId, Frames.NO_PARTITION, call::respond);
    }

    private Given read(Request request, boolean hasValues, boolean hasPolicy) {
        MessageReader in = request.message;
        Cache cache = caches.require(request.nextName());

        if (in.beginDataList() % 2 != 0 && hasValues) {
            throw RequestException.malformed("a key without a value");
        }
        int from = in.position();
        in.skipToEnd();
        int to = in.frameOffset() - Frames.HEADER_BYTES;
        byte[] policy = hasPolicy ? Entries.nextDataOrNull(in) : null;
        return new Given(cache, services.budget().copyOfRequest(in.buffer(), from, to), policy);
    }
}
