package io.filbert.bench;

/** The servers that are compared. */
enum Product {
    FILBERT("Filbert", "hazelcast"),
    HAZELCAST("Hazelcast", "hazelcast"),
    VALKEY("Valkey", "resp"),
    // memcached answers pipelined meta commands faster than its classic ones.
    MEMCACHED("memcached", "memcached-meta");

    private final String title;

    /** As gridload names it. */
    final String protocol;

    Product(String title, String protocol) {
        this.title = title;
        this.protocol = protocol;
    }

    boolean isJava() {
        return this == FILBERT || this == HAZELCAST;
    }

    @Override
    public String toString() {
        return title;
    }
}
