/**
 * What a cluster knows of its objects apart from their contents: each one's type, name, id and settings, the blocks of
 * settings from which those are resolved, and the Compact schemas. The package knows no structure and no network: a
 * structure encodes its own settings, and the cluster carries each update with a table. It is not public API.
 *
 * <pre>
 * Every member     has a Catalog, with a CatalogEntry for each object, and applies each CatalogUpdate to it.
 * The coordinator  has a CatalogEditor, which turns each CatalogRequest and the members' MemberOffers into updates.
 * Settings         A Configuration is what a file says. Blocks resolves a name to its ObjectSettings.
 * Backups          A BackupHistory has an object's counts for as long as some partition may still follow them.
 *                  BackupsVersions says which each partition follows on this member.
 * </pre>
 */
@NullMarked
package io.filbert.catalog;

import org.jspecify.annotations.NullMarked;
