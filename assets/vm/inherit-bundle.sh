# inherit-bundle RUN DRAFT OTHER: gives the draft the bundle that the ended run OTHER left, and says so. An agent could write
# to that file, so only a stage opens it.
left=${run%/*}/$2/box/out
if [ -L "$left" ] || ! is_plain_file "$left/bundle"; then exit 0; fi
set -e
cp "$left/bundle" "$run/$1/given/inherited.bundle"
# The bundle has only pointers to the LFS objects that the run made.
for object in "$left"/lfs-*; do
  if is_plain_file "$object"; then cp "$object" "$run/$1/out"; fi
done
echo inherited
