/** Spring's caching on Filbert's client. It needs {@code spring-context}, which the client does not bring. */
@NullMarked
package io.filbert.client.spring;

import org.jspecify.annotations.NullMarked;
