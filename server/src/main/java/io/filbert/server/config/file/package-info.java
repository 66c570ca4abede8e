/**
 * Reads a member's YAML or XML. {@code ConfigReader} is the way in.
 *
 * <pre>
 * Documents      -> Overrides  -> KeyWalker           -> Keys.read          -> MemberConfig
 * one YAML tree     HZ_*, -Dhz    typed values by key    defaults and rules
 * </pre>
 *
 * Every step reports to {@code Problems} and goes on, so that one run shows all the mistakes.
 */
@NullMarked
package io.filbert.server.config.file;

import org.jspecify.annotations.NullMarked;
