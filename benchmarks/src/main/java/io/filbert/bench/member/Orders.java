package io.filbert.bench.member;

import com.hazelcast.core.HazelcastJsonValue;
import com.hazelcast.query.Predicate;
import com.hazelcast.query.Predicates;
import java.util.List;
import java.util.Random;

/** The entries and the questions of {@link QuerySuite}. Each question has a known number of answers. */
record Orders(int count) {
    /** The count is a multiple of this, which makes all questions of a kind match equally many. */
    static final int STEP = 10_000;

    private static final int ZIPS = 1000;
    private static final int PER_CUSTOMER = 10;
    private static final int PER_RANGE = 100;

    enum Format {
        JSON,
        COMPACT
    }

    enum Question {
        SCAN("full scan"),
        HASH("HASH lookup"),
        RANGE("SORTED range");

        final String label;

        Question(String label) {
            this.label = label;
        }
    }

    record Address(String street, String city, int zip) {}

    record Order(
            long id,
            String customer,
            String status,
            Address address,
            int quantity,
            long cents,
            List<String> tags,
            boolean paid) {
        String json() {
            return "{\"id\":" + id + ",\"customer\":\"" + customer + "\",\"status\":\"" + status
                    + "\",\"address\":{\"street\":\"" + address.street + "\",\"city\":\"" + address.city + "\",\"zip\":"
                    + address.zip + "},\"quantity\":" + quantity + ",\"cents\":" + cents + ",\"tags\":[\""
                    + String.join("\",\"", tags) + "\"],\"paid\":" + paid + "}";
        }
    }

    Object value(Format format, int id) {
        Order order = new Order(
                id,
                "customer-" + id / PER_CUSTOMER,
                id % 3 == 0 ? "open" : "shipped",
                new Address(id % 97 + " Main Street", "city-" + id % 200, id % ZIPS),
                id / ZIPS % 10,
                id,
                List.of("tag-" + id % 7, "tag-" + id % 11),
                id % 2 == 0);
        return format == Format.JSON ? new HazelcastJsonValue(order.json()) : order;
    }

    Predicate<Integer, Object> draw(Question question, Random random) {
        return switch (question) {
            case SCAN ->
                Predicates.and(
                        Predicates.equal("address.zip", random.nextInt(ZIPS)), Predicates.greaterEqual("quantity", 5));
            case HASH -> Predicates.equal("customer", "customer-" + random.nextInt(count / PER_CUSTOMER));
            case RANGE -> {
                long from = random.nextInt(count - PER_RANGE);
                yield Predicates.between("cents", from, from + PER_RANGE - 1);
            }
        };
    }

    int matches(Question question) {
        return switch (question) {
            case SCAN -> count / ZIPS / 2;
            case HASH -> PER_CUSTOMER;
            case RANGE -> PER_RANGE;
        };
    }
}
