package io.filbert.bench.queue;

import io.filbert.bench.report.Report;
import io.filbert.bench.rig.Launch;
import io.filbert.bench.rig.Product;
import io.filbert.bench.rig.Rig;
import io.filbert.bench.rig.Server;
import io.filbert.bench.rig.Suite;
import io.filbert.protocol.MessageType;
import io.filbert.protocol.MessageWriter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;

/** What a call costs one member in a short collection and in a long one. The calls leave their lengths as they are. */
final class CostOfLength extends Suite {
    private static final int SHORT = 1000;
    private static final int PARTITION = 1;
    private static final int TURNS_PER_BATCH = 32;

    /** The one key of each multimap. It has the partition's number as its hash. */
    private static final byte[] KEY =
            ByteBuffer.wrap(Pipeline.number(0)).putInt(PARTITION).array();

    private record Row(String calls, Consumer<Target> turn) {}

    /** The collections of one length, whose items are the numbers below it. */
    private record Target(Pipeline pipeline, int length, SplittableRandom random) {
        int any() {
            return random.nextInt(length);
        }

        void call(MessageType type, int... indexes) {
            MessageWriter out = pipeline.request(type, PARTITION);
            for (int index : indexes) {
                out.putInt(index);
            }
            out.string(name());
        }

        void with(MessageType type, long item) {
            pipeline.request(type, PARTITION).putLong(0).string(name()).bytes(Pipeline.number(item));
        }

        void at(MessageType type, int index) {
            pipeline.request(type, PARTITION).putInt(index).string(name()).bytes(Pipeline.number(index));
        }

        void pair(MessageType type, long item) {
            pipeline.request(type, PARTITION)
                    .putLong(0)
                    .string(name())
                    .bytes(KEY)
                    .bytes(Pipeline.number(item));
        }

        String name() {
            return "of-" + length;
        }
    }

    private static final List<Row> ROWS = List.of(
            new Row("Queue: offer, poll", target -> {
                target.with(MessageType.QUEUE_OFFER, 0);
                target.call(MessageType.QUEUE_POLL, 0, 0);
            }),
            new Row("Set: contains", target -> target.with(MessageType.SET_CONTAINS, target.any())),
            new Row("Set: remove, add", target -> {
                int item = target.any();
                target.with(MessageType.SET_REMOVE, item);
                target.with(MessageType.SET_ADD, item);
            }),
            new Row("List: get", target -> target.call(MessageType.LIST_GET, target.any())),
            new Row("List: set", target -> target.at(MessageType.LIST_SET, target.any())),
            new Row("List: add at the end, remove the first", target -> {
                target.with(MessageType.LIST_ADD, 0);
                target.call(MessageType.LIST_REMOVE_WITH_INDEX, 0);
            }),
            new Row("List: add and remove anywhere", target -> {
                target.at(MessageType.LIST_ADD_WITH_INDEX, target.any());
                target.call(MessageType.LIST_REMOVE_WITH_INDEX, target.any());
            }),
            new Row("List: add in the middle, remove the last", target -> {
                target.at(MessageType.LIST_ADD_WITH_INDEX, target.length / 2);
                target.call(MessageType.LIST_REMOVE_WITH_INDEX, target.length);
            }),
            new Row(
                    "MultiMap: containsEntry",
                    target -> target.pair(MessageType.MULTI_MAP_CONTAINS_ENTRY, target.any())),
            new Row("MultiMap: remove, put", target -> {
                int item = target.any();
                target.pair(MessageType.MULTI_MAP_REMOVE_ENTRY, item);
                target.pair(MessageType.MULTI_MAP_PUT, item);
            }));

    private final int length;

    CostOfLength(Rig rig) {
        super(rig);
        length = Math.max(2, options.choose(options.entries, 10_000_000, 20_000) / SHORT) * SHORT;
    }

    @Override
    public void run() throws IOException, InterruptedException {
        try (Server server = new Launch(rig, Product.FILBERT)
                        .capacityMib(256 + ((length * 300L) >> 20))
                        .yaml("multimap: {default: {value-collection-type: LIST}}")
                        .start();
                Pipeline pipeline = new Pipeline(server.port())) {
            Target few = fill(new Target(pipeline, SHORT, new SplittableRandom(1)));
            long heapBefore = server.liveHeapBytes();
            Report.progress("queues: filling the long collections");
            Target many = fill(new Target(pipeline, length, new SplittableRandom(2)));
            report.paragraph(
                    "One member; items of 8 B; the multimap has a list of values under one key. The four long collections take"
                            + " %.2f B of Java heap for each item.",
                    (server.liveHeapBytes() - heapBefore) / (4.0 * length));
            Report.Table table =
                    report.table("Calls", Report.format("us of CPU at %,d", SHORT), Report.format("At %,d", length));
            for (Row row : ROWS) {
                measure(server, row, few);
                table.row(row.calls, measure(server, row, few), measure(server, row, many));
            }
            table.print();
        }
    }

    private double measure(Server server, Row row, Target target) throws IOException {
        double cpuBefore = server.process().cpuSeconds();
        long calls = 0;
        for (long startNanos = System.nanoTime(); Rig.secondsSince(startNanos) < options.seconds(2); ) {
            for (int i = 0; i < TURNS_PER_BATCH; i++) {
                row.turn.accept(target);
            }
            calls += target.pipeline.flush();
        }
        return (server.process().cpuSeconds() - cpuBefore) * 1e6 / calls;
    }

    private static Target fill(Target target) throws IOException {
        for (int first = 0; first < target.length; first += SHORT) {
            for (MessageType type :
                    List.of(MessageType.QUEUE_ADD_ALL, MessageType.SET_ADD_ALL, MessageType.LIST_ADD_ALL)) {
                addNumbers(target.pipeline.request(type, PARTITION).string(target.name()), first);
            }
            MessageWriter putAll = target.pipeline.request(MessageType.MULTI_MAP_PUT_ALL, PARTITION);
            addNumbers(putAll.string(target.name()).begin().bytes(KEY), first).end();
            target.pipeline.flush();
        }
        return target;
    }

    private static MessageWriter addNumbers(MessageWriter out, int first) {
        out.begin();
        for (int i = 0; i < SHORT; i++) {
            out.bytes(Pipeline.number(first + i));
        }
        return out.end();
    }
}
