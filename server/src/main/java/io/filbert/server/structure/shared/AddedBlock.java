package io.filbert.server.structure.shared;

import io.filbert.catalog.CatalogRequest;
import io.filbert.catalog.Durability;
import io.filbert.catalog.ObjectName;
import io.filbert.catalog.ObjectType;
import io.filbert.catalog.Protection;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.RequestException;
import io.filbert.server.catalog.BlockCodec;
import io.filbert.server.config.BadValue;
import io.filbert.server.config.BlockConfig;
import io.filbert.server.config.BlockType;
import io.filbert.server.config.BlockType.NumberKey;
import io.filbert.server.config.SplitBrainProtection;
import io.filbert.server.engine.Request;
import io.filbert.server.engine.Session;
import io.filbert.server.engine.call.Call;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The block that a client's {@code add...Config} call describes. It refuses what a file's block would be refused for. The
 * structure reads the message's frames through it, in their order, and then {@linkplain #submit submits} it.
 */
public final class AddedBlock {
    private static final int MAX_TEXT_BYTES = 1024;

    private final Session session;
    private final Request request;
    private final MessageReader in;
    private final String method;
    private final ObjectName name;
    private final Map<String, Integer> numbers = new HashMap<>();
    private int backups = BlockConfig.DEFAULT.backupCount();
    private int asyncBackups;
    private @Nullable SplitBrainProtection rule;

    /** Reads the name, which is the first frame. {@code method} is the client's, for messages. */
    public AddedBlock(Session session, Request request, ObjectType type, String method) {
        this.session = session;
        this.request = request;
        this.method = method;
        in = request.message;
        name = type.named(request.nextName());
    }

    public ObjectName name() {
        return name;
    }

    public AddedBlock backups(int sync, int async) {
        require(
                sync >= 0 && async >= 0 && (long) sync + async <= BlockConfig.MAX_BACKUPS,
                "a " + name.type() + " can have from 0 to " + BlockConfig.MAX_BACKUPS + " backups");
        backups = sync;
        asyncBackups = async;
        return this;
    }

    public AddedBlock number(NumberKey key, int value) {
        require(key.allows().test(value), key.name() + " cannot be " + value + "; " + key.advice());
        if (value != key.fallback()) {
            numbers.put(key.name(), value);
        }
        return this;
    }

    public AddedBlock number(BlockType.WideKey key, long value) {
        key.put(value, numbers);
        return this;
    }

    /** Reads the name of a split-brain protection, which may be null. */
    public AddedBlock nextRule() {
        if (!in.skipNull()) {
            String ruleName = in.nextString(MAX_TEXT_BYTES);
            Protection found = session.engine
                    .catalog()
                    .agreement()
                    .inForce()
                    .configuration()
                    .rules()
                    .get(ruleName);
            if (found == null) {
                throw invalid("there is no split-brain protection '" + ruleName + "'");
            }
            rule = BlockCodec.decode(found);
        }
        return this;
    }

    /** Reads a list that has to be null or empty. */
    public AddedBlock refuseNextList(String feature) {
        if (!in.skipNull()) {
            in.begin();
            refuseIf(!in.skipEnd(), feature);
        }
        return this;
    }

    /** Reads a frame that has to be null, and that an older client does not send. */
    public AddedBlock refuseNext(String feature) {
        return refuseIf(in.hasNext() && !in.skipNull(), feature);
    }

    /** Reads a store's settings, which have to be null or switched off. */
    public AddedBlock refuseNextStore(String feature) {
        if (!in.skipNull()) {
            in.begin();
            in.nextBytes();
            refuseIf(in.frameLength() > 0 && in.buffer().get(in.frameOffset()) != 0, feature);
            in.skipToEnd();
        }
        return this;
    }

    public AddedBlock ignoreNext() {
        in.nextBytes();
        return this;
    }

    public AddedBlock refuseIf(boolean given, String feature) {
        if (given) {
            throw RequestException.unsupported(feature + ", given to " + method);
        }
        return this;
    }

    /** The call is answered once every member applies the block. */
    public void submit(boolean statisticsEnabled) {
        submit(statisticsEnabled, BlockType.PLAIN);
    }

    /** Likewise for a structure that has rules which span keys. */
    public void submit(boolean statisticsEnabled, BlockType keys) {
        BlockConfig block = requirePattern().build(statisticsEnabled);
        try {
            block = keys.finish().apply(block);
        } catch (BadValue mistake) {
            throw invalid(String.valueOf(mistake.getMessage()));
        }
        Call call = new Call(session, request);
        call.askCatalog(new CatalogRequest.AddBlock(name, BlockCodec.encode(block)), answer -> call.respond());
    }

    /** Refuses a name that no block can have. */
    public AddedBlock requirePattern() {
        require(name.name().indexOf('*') == name.name().lastIndexOf('*'), "a pattern can have only one *");
        return this;
    }

    /** For a structure that has more to add, and submits the block by itself. */
    public BlockConfig build(boolean statisticsEnabled) {
        Durability durability = session.engine.catalog().durabilityOfAdded(name);
        return new BlockConfig(backups, asyncBackups, rule, statisticsEnabled, durability, numbers);
    }

    private void require(boolean condition, String mistake) {
        if (!condition) {
            throw invalid(mistake);
        }
    }

    public RequestException invalid(String mistake) {
        return new RequestException(ErrorCode.INVALID_CONFIGURATION, method + ": " + mistake);
    }
}
