package io.filbert.server.engine.call;

import io.filbert.catalog.CatalogAnswer;
import io.filbert.catalog.CatalogRequest;
import io.filbert.memory.HeapShare;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.Frames;
import io.filbert.protocol.HeapMessageWriter;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.RequestException;
import io.filbert.protocol.Schema;
import io.filbert.server.usercode.Adapter;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The Compact schemas that clients have sent, kept for as long as the cluster lives. Thread-safe. */
public final class Schemas implements Adapter.SchemaStore {
    static final int MAX_BYTES = HeapShare.of(32 << 20);

    /** What a schema costs on the Java heap beside its bytes. */
    private static final int OVERHEAD_BYTES = 256;

    private static final long PUBLISH_SECONDS = 60;

    private final BiConsumer<CatalogRequest, Consumer<CatalogAnswer>> catalog;
    private final Map<Long, byte[]> byId = new ConcurrentHashMap<>();
    private final AtomicLong usedBytes = new AtomicLong();

    public Schemas(BiConsumer<CatalogRequest, Consumer<CatalogAnswer>> catalog) {
        this.catalog = catalog;
    }

    /** Takes a buffer that wraps the whole of an array, which is kept. */
    @SuppressWarnings("ByteBufferBackingArray") // A copy would double the schemas' memory.
    public void add(ByteBuffer schema) {
        byte[] encoded = schema.array();
        if (byId.putIfAbsent(decode(encoded).id(), encoded) == null) {
            usedBytes.addAndGet(encoded.length + OVERHEAD_BYTES);
        }
    }

    @Override
    public void put(Schema schema) {
        CompletableFuture<CatalogAnswer> stored = new CompletableFuture<>();
        catalog.accept(requestsFor(List.of(schema)).get(0), stored::complete);
        if (stored.orTimeout(PUBLISH_SECONDS, TimeUnit.SECONDS).join().refusal() != null) {
            throw new RequestException(ErrorCode.SPLIT_BRAIN_PROTECTION, "This member is cut off from its cluster");
        }
    }

    @Override
    public @Nullable Schema get(long id) {
        byte[] encoded = byId.get(id);
        return encoded == null ? null : decode(encoded);
    }

    /** Each as the request that would send it. The arrays must not be changed. */
    public List<byte[]> all() {
        return List.copyOf(byId.values());
    }

    /** The requests that would have every member store the schemas. */
    List<CatalogRequest> requestsFor(List<Schema> schemas) {
        List<CatalogRequest> requests = new ArrayList<>();
        long newBytes = 0;
        for (Schema schema : schemas) {
            byte[] encoded = encode(schema);
            newBytes += byId.containsKey(schema.id()) ? 0 : encoded.length + OVERHEAD_BYTES;
            requests.add(new CatalogRequest.AddSchema(ByteBuffer.wrap(encoded)));
        }
        if (newBytes > 0 && usedBytes.get() + newBytes > MAX_BYTES) {
            throw full();
        }
        return requests;
    }

    static RequestException full() {
        return new RequestException(
                ErrorCode.ILLEGAL_STATE, "A cluster keeps at most " + (MAX_BYTES >> 20) + " MiB of Compact schemas");
    }

    private static byte[] encode(Schema schema) {
        HeapMessageWriter writer = new HeapMessageWriter();
        schema.write(writer.beginRequest(MessageType.CLIENT_SEND_SCHEMA, 0, Frames.NO_PARTITION));
        writer.endMessage();
        return writer.toArray();
    }

    private static Schema decode(byte[] encoded) {
        return Schema.read(new MessageReader().wrapRequest(HeapMessageWriter.littleEndian(encoded), 0, encoded.length));
    }
}
