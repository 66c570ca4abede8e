/** Who may connect and what they may do: TLS, passwords and permissions, and the members' proof to each other. */
@NullMarked
package io.filbert.server.security;

import org.jspecify.annotations.NullMarked;
