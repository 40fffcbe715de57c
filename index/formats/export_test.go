package formats

var LargeFile, ParquetRows = &largeFile, &parquetRows
