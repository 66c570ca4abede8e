/**
 * What members, the commands and files agree on. A backup is a run of records in the {@code RecordLayout}, which a file
 * keeps in the blocks of the {@code FileLayout}. Neither depends on how a member stores its entries. A command asks members
 * for records with an {@code Order}, and gets them in {@code Chunk}s.
 */
@NullMarked
package io.filbert.server.backup.format;

import org.jspecify.annotations.NullMarked;
