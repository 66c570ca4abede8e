/**
 * The only code that touches Hazelcast's classes. It is compiled against them, and defined by the loader of the
 * operator's jars; the member's own loader never links it. It uses Hazelcast's serialization, and starts no instance.
 */
@NullMarked
package io.filbert.server.usercode.hazelcast;

import org.jspecify.annotations.NullMarked;
