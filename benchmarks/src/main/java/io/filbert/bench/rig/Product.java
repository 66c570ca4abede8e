package io.filbert.bench.rig;

/** The servers that are compared. */
public enum Product {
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

    public boolean isJava() {
        return this == FILBERT || this == HAZELCAST;
    }

    @Override
    public String toString() {
        return title;
    }
}
