# The programs of docs/guide.md. Each has a memory problem on purpose.
CFLAGS = -g -O2

all: catalog server importer exporter
