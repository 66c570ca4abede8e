package io.filbert.catalog;

import io.filbert.wire.Tag;
import java.nio.ByteBuffer;

/**
 * What a member asks of the catalog. Each may be executed twice, if the coordinator changes before it has answered.
 *
 * <p>An object is destroyed in three steps: {@link Close}, emptying its partitions, and {@link Remove}. A write in
 * between has to {@link Open} it again, which voids the removal. So no entry is ever left without its object.
 */
public sealed interface CatalogRequest {
    /** Creates an object, or opens a closed one. The answer says whether this request has declared it. */
    @Tag(1)
    record Open(ObjectName name, boolean declare) implements CatalogRequest {}

    /** Stops writes to an object. The answer has the token for {@link Remove}, or 0 if there is no such object. */
    @Tag(2)
    record Close(ObjectName name) implements CatalogRequest {}

    /** Removes an object, unless it was opened after the {@link Close} that gave the token. */
    @Tag(3)
    record Remove(ObjectName name, long closeToken) implements CatalogRequest {}

    /** Adds a block, and gives its settings to the objects to which it applies. */
    @Tag(4)
    record AddBlock(ObjectName name, ObjectSettings settings) implements CatalogRequest {}

    /** Adds a Compact schema, in its encoded form. */
    @Tag(5)
    record AddSchema(ByteBuffer schema) implements CatalogRequest {}

    /**
     * Creates an object with {@linkplain ObjectSettings#own settings of its own}. One that has such settings keeps them.
     *
     * @param replaces whether instead it changes those of such an object, and creates none
     */
    @Tag(6)
    record Define(ObjectName name, ObjectSettings settings, boolean replaces) implements CatalogRequest {}

    /** Opens an object and gives it an attachment, unless it has one of that id. */
    @Tag(7)
    record Attach(ObjectName name, Attachment attachment) implements CatalogRequest {}

    /** Takes an attachment away. The answer's {@code declared} says whether the object had it. */
    @Tag(8)
    record Detach(ObjectName name, String id) implements CatalogRequest {}

    /** Declares an object, if it is open and still the one that has this id. Unlike {@link Open}, it never makes one. */
    @Tag(9)
    record Confirm(ObjectName name, long id) implements CatalogRequest {}

    /** Raises the catalog's {@linkplain Catalog#mark mark}, if that is lower. */
    @Tag(10)
    record Raise(long mark) implements CatalogRequest {}
}
