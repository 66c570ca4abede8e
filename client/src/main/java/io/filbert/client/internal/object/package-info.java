/** What all objects share: {@code ObjectCalls} begins their requests and reads their replies. */
@NullMarked
package io.filbert.client.internal.object;

import org.jspecify.annotations.NullMarked;
