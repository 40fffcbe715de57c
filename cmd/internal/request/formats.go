package request

import _ "github.com/lexspace/lexspace/index/formats/parquet" // the command and the C library read every format
