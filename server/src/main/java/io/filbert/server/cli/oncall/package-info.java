/** The commands that have one member ask all. {@link io.filbert.server.cli.oncall.InquiryCommand} is the base of each. */
@NullMarked
package io.filbert.server.cli.oncall;

import org.jspecify.annotations.NullMarked;
