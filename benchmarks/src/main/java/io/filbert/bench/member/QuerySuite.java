package io.filbert.bench.member;

import com.hazelcast.config.IndexType;
import com.hazelcast.core.HazelcastInstance;
import com.hazelcast.map.IMap;
import com.hazelcast.query.Predicate;
import io.filbert.bench.member.Orders.Format;
import io.filbert.bench.member.Orders.Question;
import io.filbert.bench.report.Report;
import io.filbert.bench.report.Results;
import io.filbert.bench.report.Series;
import io.filbert.bench.rig.Clients;
import io.filbert.bench.rig.Launch;
import io.filbert.bench.rig.Options;
import io.filbert.bench.rig.Product;
import io.filbert.bench.rig.Rig;
import io.filbert.bench.rig.Server;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Scans and indexed lookups on one member of each product, asked one at a time by the official client. */
public final class QuerySuite {
    private static final int COMPARED_ANSWERS = 2;

    private record Cell(Format format, Question question, Product product) {}

    private record Member(Server server, HazelcastInstance client) {
        IMap<Integer, Object> map() {
            return client.getMap("orders");
        }
    }

    private final Rig rig;
    private final Options options;
    private final Orders orders;
    private final List<Product> products;
    private final List<Member> members = new ArrayList<>();
    private final Results<Cell> micros = new Results<>();
    private final Results<Cell> cpuMicros = new Results<>();

    public QuerySuite(Rig rig) {
        this.rig = rig;
        options = rig.options();
        int entries = options.choose(options.entries, 1_000_000, Orders.STEP);
        orders = new Orders(Math.max(1, entries / Orders.STEP) * Orders.STEP);
        products = rig.products(Product.FILBERT, Product.HAZELCAST);
    }

    public void run() throws IOException, InterruptedException {
        try {
            for (Product product : products) {
                Server server = launch(product).start();
                members.add(new Member(server, Clients.connect(server.port())));
            }
            for (Format format : Format.values()) {
                measure(format);
            }
        } finally {
            for (Member member : members) {
                member.client.shutdown();
                member.server.close();
            }
        }
        report();
    }

    private Launch launch(Product product) {
        Launch launch = new Launch(rig, product).hazelcastHeapMib(512 + orders.count() * 4096L / 1_000_000);
        // Without this, Hazelcast scans on one thread.
        return product == Product.HAZELCAST
                ? launch.jvmFlag("-Dhazelcast.query.predicate.parallel.evaluation=true")
                : launch;
    }

    private void measure(Format format) throws IOException {
        Report.progress("query: storing %,d %s entries", orders.count(), format);
        for (int first = 0; first < orders.count(); first += Orders.STEP) {
            Map<Integer, Object> batch = IntStream.range(first, first + Orders.STEP)
                    .boxed()
                    .collect(Collectors.toMap(id -> id, id -> orders.value(format, id)));
            members.forEach(member -> member.map().putAll(batch));
        }
        measure(format, Question.SCAN);
        for (Member member : members) {
            long startNanos = System.nanoTime();
            member.map().addIndex(IndexType.HASH, "customer");
            member.map().addIndex(IndexType.SORTED, "cents");
            Report.progress(
                    "query: %s built both indexes in %.1f s", member.server.product(), Rig.secondsSince(startNanos));
        }
        measure(format, Question.HASH);
        measure(format, Question.RANGE);
        members.forEach(member -> member.map().destroy());
    }

    private void measure(Format format, Question question) throws IOException {
        Report.progress("query: %s", question.label);
        compareAnswers(question);
        for (Member member : members) {
            ask(member, question, -1, options.scale(5, 0));
        }
        for (int round = 0; round < options.rounds(3); round++) {
            for (Member member : Series.order(members, round)) {
                double cpuSeconds = member.server.process().cpuSeconds();
                long startNanos = System.nanoTime();
                int asked = ask(member, question, round, options.seconds(1));
                Cell cell = new Cell(format, question, member.server.product());
                micros.of(cell).add(1e6 * Rig.secondsSince(startNanos) / asked);
                cpuMicros.of(cell).add(1e6 * (member.server.process().cpuSeconds() - cpuSeconds) / asked);
            }
        }
    }

    private void compareAnswers(Question question) throws IOException {
        Random random = new Random(0);
        for (int i = 0; i < COMPARED_ANSWERS; i++) {
            Predicate<Integer, Object> predicate = orders.draw(question, random);
            if (members.stream()
                            .map(member -> Set.copyOf(member.map().entrySet(predicate)))
                            .distinct()
                            .count()
                    > 1) {
                throw new IOException("the members' answers differ for " + predicate);
            }
        }
    }

    /** Returns how many questions were answered, which is at least one. */
    private int ask(Member member, Question question, int seed, int seconds) throws IOException {
        Random random = new Random(seed);
        IMap<Integer, Object> map = member.map();
        long startNanos = System.nanoTime();
        int asked = 0;
        do {
            Predicate<Integer, Object> predicate = orders.draw(question, random);
            int found = map.values(predicate).size();
            if (found != orders.matches(question)) {
                throw new IOException(member.server.product() + " found " + found + " entries for " + predicate);
            }
            asked++;
        } while (Rig.secondsSince(startNanos) < seconds);
        return asked;
    }

    private void report() {
        rig.report()
                .paragraph("%,d entries; %d rounds of %d s.", orders.count(), options.rounds(3), options.seconds(1));
        Report.Table table = rig.report()
                .table("Format", "Query", "Results", "Server", "Time, us", "Filbert's speed-up", "Member's CPU, us");
        for (Format format : Format.values()) {
            for (Question question : Question.values()) {
                for (Product product : products) {
                    Cell cell = new Cell(format, question, product);
                    Object ratio =
                            product == Product.HAZELCAST && products.size() == 2 ? speedUp(format, question) : "";
                    table.row(
                            format,
                            question.label,
                            orders.matches(question),
                            product,
                            micros.of(cell),
                            ratio,
                            cpuMicros.of(cell).median());
                }
            }
        }
        table.print();
        if (products.size() == 2) {
            double scan = leastSpeedUp(Question.SCAN);
            double lookup = Math.min(leastSpeedUp(Question.HASH), leastSpeedUp(Question.RANGE));
            rig.report().target("a full scan 3 times as fast as Hazelcast's, in both formats", scan, scan >= 3);
            rig.report().target("every indexed lookup as fast as Hazelcast's", lookup, lookup >= 1);
        }
    }

    private double leastSpeedUp(Question question) {
        return Math.min(
                speedUp(Format.JSON, question).median(),
                speedUp(Format.COMPACT, question).median());
    }

    private Series speedUp(Format format, Question question) {
        return micros.of(new Cell(format, question, Product.HAZELCAST))
                .over(micros.of(new Cell(format, question, Product.FILBERT)));
    }
}
