package io.filbert.bench.rig;

import org.jspecify.annotations.Nullable;

/** A product as it comes, or a variant of Filbert. */
public record Contestant(Product product, @Nullable Variant variant) {
    public static final Contestant FILBERT = new Contestant(Product.FILBERT, null);
    public static final Contestant HAZELCAST = new Contestant(Product.HAZELCAST, null);

    @Override
    public String toString() {
        return variant == null ? product.toString() : product + ", " + variant.name;
    }
}
