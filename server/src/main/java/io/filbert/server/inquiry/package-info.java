/**
 * The questions of whoever is on call, answered for the whole cluster. {@link io.filbert.server.inquiry.Inquiries} takes one
 * over HTTP and puts it to every member. Each {@link io.filbert.server.inquiry.Topic} has both a member's answer and the report
 * that is made of all. Nothing here runs while nobody asks.
 */
@NullMarked
package io.filbert.server.inquiry;

import org.jspecify.annotations.NullMarked;
