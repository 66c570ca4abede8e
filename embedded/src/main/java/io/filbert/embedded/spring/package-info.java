/** Starts Filbert where Spring Boot would start a Hazelcast member. Public API. */
@NullMarked
package io.filbert.embedded.spring;

import org.jspecify.annotations.NullMarked;
