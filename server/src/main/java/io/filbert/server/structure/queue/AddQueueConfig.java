package io.filbert.server.structure.queue;

import io.filbert.catalog.CatalogRequest;
import io.filbert.catalog.Durability;
import io.filbert.catalog.Protection;
import io.filbert.protocol.ErrorCode;
import io.filbert.protocol.MessageReader;
import io.filbert.protocol.RequestException;
import io.filbert.server.catalog.BlockCodec;
import io.filbert.server.config.BlockConfig;
import io.filbert.server.config.BlockType.NumberKey;
import io.filbert.server.config.SplitBrainProtection;
import io.filbert.server.engine.Request;
import io.filbert.server.engine.Session;
import io.filbert.server.engine.call.Call;
import java.util.HashMap;
import java.util.Map;

/**
 * A client's {@code addQueueConfig}. It refuses what a file's block would be refused for.
 *
 * <pre>
 * | backups: 4 | async backups: 4 | max size: 4 | empty queue's ttl: 4 | statistics: 1 | ...
 * | name | [listeners] | [rule] | [store] | merge policy | [comparator] | [namespace] |
 * </pre>
 */
final class AddQueueConfig {
    private static final int MAX_TEXT_BYTES = 1024;

    private AddQueueConfig() {}

    /** It is answered once every member applies the block. */
    static void run(Session session, Request request) {
        MessageReader in = request.message;
        String name = request.nextName();
        require(name.indexOf('*') == name.lastIndexOf('*'), "a pattern can have only one *");
        int backups = in.fixedInt(0);
        int asyncBackups = in.fixedInt(4);
        require(
                backups >= 0 && asyncBackups >= 0 && (long) backups + asyncBackups <= BlockConfig.MAX_BACKUPS,
                "a queue can have from 0 to " + BlockConfig.MAX_BACKUPS + " backups");
        Map<String, Integer> numbers = new HashMap<>();
        // The Java client says "no bound" with the largest number.
        put(numbers, QueueStructure.MAX_SIZE, in.fixedInt(8) == Integer.MAX_VALUE ? 0 : in.fixedInt(8));
        put(numbers, QueueStructure.EMPTY_TTL, in.fixedInt(12));
        if (!in.skipNull()) {
            in.begin();
            refuseIf(!in.skipEnd(), "item listeners on the member");
        }
        SplitBrainProtection rule = in.skipNull() ? null : rule(session, in.nextString(MAX_TEXT_BYTES));
        if (!in.skipNull()) {
            in.begin();
            in.nextBytes();
            refuseIf(in.frameLength() > 0 && in.buffer().get(in.frameOffset()) != 0, "a queue store");
            in.skipToEnd();
        }
        in.nextBytes();
        refuseIf(in.hasNext() && !in.skipNull(), "a priority comparator");
        refuseIf(in.hasNext() && !in.skipNull(), "a user code namespace");
        Durability durability = session.engine.catalog().durabilityOfAdded(QueueStructure.TYPE.named(name));
        BlockConfig block = new BlockConfig(backups, asyncBackups, rule, in.fixedByte(16) != 0, durability, numbers);
        Call call = new Call(session, request);
        call.askCatalog(
                new CatalogRequest.AddBlock(QueueStructure.TYPE.named(name), BlockCodec.encode(block)),
                answer -> call.respond());
    }

    private static SplitBrainProtection rule(Session session, String name) {
        Protection rule = session.engine
                .catalog()
                .agreement()
                .inForce()
                .configuration()
                .rules()
                .get(name);
        if (rule == null) {
            throw invalid("there is no split-brain protection '" + name + "'");
        }
        return BlockCodec.decode(rule);
    }

    private static void put(Map<String, Integer> numbers, NumberKey key, int value) {
        require(key.allows().test(value), key.name() + " cannot be " + value + "; " + key.advice());
        if (value != key.fallback()) {
            numbers.put(key.name(), value);
        }
    }

    private static void require(boolean condition, String mistake) {
        if (!condition) {
            throw invalid(mistake);
        }
    }

    private static RequestException invalid(String mistake) {
        return new RequestException(ErrorCode.INVALID_CONFIGURATION, "addQueueConfig: " + mistake);
    }

    private static void refuseIf(boolean given, String feature) {
        if (given) {
            throw RequestException.unsupported(feature + ", given to addQueueConfig");
        }
    }
}
