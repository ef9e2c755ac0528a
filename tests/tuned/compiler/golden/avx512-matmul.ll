define i32 @matmul(i64 %task, ptr noalias %scratch, ptr noalias %tensor0, ptr noalias %tensor1, ptr noalias %tensor2, ptr noalias %tensor3) nounwind {
%v6 = alloca [1024 x float], align 64
%v7 = alloca [1 x i64], align 64
%v16 = alloca [1 x i64], align 64
%v41 = alloca [1 x i64], align 64
%v44 = alloca [1 x i64], align 64
%v61 = alloca [1 x i64], align 64
%v110 = alloca [1 x i64], align 64
%v301 = alloca [1 x i64], align 64
%v346 = alloca [1 x i64], align 64
%v1 = load i8, ptr @has_asked, align 1
%v2 = icmp eq i8 %v1, 0
br i1 %v2, label %v3, label %v4
v3:
%v5 = call i64 @syscall(i64 158, i64 4131, i64 18)
store i8 1, ptr @has_asked, align 1
br label %v4
v4:
call void @llvm.x86.ldtilecfg(ptr @tiles)
store i64 0, ptr %v7, align 1
br label %v8
v8:
%v9 = load i64, ptr %v7, align 1
%v10 = mul i64 %v9, 176
%v11 = getelementptr float, ptr %scratch, i64 %v10
%v12 = icmp sge i64 %v9, 0
%v13 = and i1 %v12, 1
%v14 = icmp slt i64 %v9, 71
%v15 = and i1 %v13, %v14
store i64 0, ptr %v16, align 1
br label %v17
v17:
%v18 = load i64, ptr %v16, align 1
%v19 = mul i64 %v18, 32
%v20 = getelementptr i16, ptr %v11, i64 %v19
%v21 = mul i64 %v9, 328
%v22 = add i64 %v21, %v19
%v23 = getelementptr float, ptr %tensor0, i64 %v22
%v24 = load <32 x float>, ptr %v23, align 1
%v25 = fptrunc <32 x float> %v24 to <32 x bfloat>
%v26 = bitcast <32 x bfloat> %v25 to <32 x i16>
store <32 x i16> %v26, ptr %v20, align 1
%v27 = add i64 %v18, 1
store i64 %v27, ptr %v16, align 1
%v28 = icmp slt i64 %v27, 10
br i1 %v28, label %v17, label %v29, !llvm.loop !0
v29:
%v30 = getelementptr i16, ptr %v11, i64 320
%v31 = mul i64 %v9, 328
%v32 = add i64 %v31, 320
%v33 = getelementptr float, ptr %tensor0, i64 %v32
%v34 = load <8 x float>, ptr %v33, align 1
%v35 = fptrunc <8 x float> %v34 to <8 x bfloat>
%v36 = bitcast <8 x bfloat> %v35 to <8 x i16>
store <8 x i16> %v36, ptr %v30, align 1
%v37 = getelementptr i16, ptr %v11, i64 328
store <24 x i16> <i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0>, ptr %v37, align 1
%v38 = add i64 %v9, 1
store i64 %v38, ptr %v7, align 1
%v39 = icmp slt i64 %v38, 71
br i1 %v39, label %v8, label %v40, !llvm.loop !1
v40:
store i64 0, ptr %v41, align 1
br label %v42
v42:
%v43 = load i64, ptr %v41, align 1
store i64 0, ptr %v44, align 1
br label %v45
v45:
%v46 = load i64, ptr %v44, align 1
%v47 = mul i64 %v46, 32
%v48 = mul i64 %v43, 22528
%v49 = getelementptr i8, ptr %tensor1, i64 %v48
%v50 = mul i64 %v46, 7510
%v51 = add i64 %v50, 22528
%v52 = getelementptr i8, ptr %v49, i64 %v51
%v53 = getelementptr float, ptr %v6, i64 16
%v54 = getelementptr float, ptr %v6, i64 512
%v55 = getelementptr float, ptr %v6, i64 528
call void @llvm.x86.tilezero(i8 0)
call void @llvm.x86.tilezero(i8 1)
call void @llvm.x86.tilezero(i8 2)
call void @llvm.x86.tilezero(i8 3)
%v56 = mul i64 %v47, 176
%v57 = getelementptr float, ptr %scratch, i64 %v56
%v58 = add i64 %v47, 16
%v59 = mul i64 %v58, 176
%v60 = getelementptr float, ptr %scratch, i64 %v59
store i64 0, ptr %v61, align 1
br label %v62
v62:
%v63 = load i64, ptr %v61, align 1
%v64 = mul i64 %v63, 683
%v65 = getelementptr i8, ptr %v52, i64 %v64
call void @llvm.prefetch.p0(ptr %v65, i32 0, i32 2, i32 1)
%v66 = mul i64 %v63, 683
%v67 = add i64 %v66, 64
%v68 = getelementptr i8, ptr %v52, i64 %v67
call void @llvm.prefetch.p0(ptr %v68, i32 0, i32 2, i32 1)
%v69 = mul i64 %v63, 683
%v70 = add i64 %v69, 128
%v71 = getelementptr i8, ptr %v52, i64 %v70
call void @llvm.prefetch.p0(ptr %v71, i32 0, i32 2, i32 1)
%v72 = mul i64 %v63, 683
%v73 = add i64 %v72, 192
%v74 = getelementptr i8, ptr %v52, i64 %v73
call void @llvm.prefetch.p0(ptr %v74, i32 0, i32 2, i32 1)
%v75 = mul i64 %v63, 683
%v76 = add i64 %v75, 256
%v77 = getelementptr i8, ptr %v52, i64 %v76
call void @llvm.prefetch.p0(ptr %v77, i32 0, i32 2, i32 1)
%v78 = mul i64 %v63, 683
%v79 = add i64 %v78, 320
%v80 = getelementptr i8, ptr %v52, i64 %v79
call void @llvm.prefetch.p0(ptr %v80, i32 0, i32 2, i32 1)
%v81 = mul i64 %v63, 683
%v82 = add i64 %v81, 384
%v83 = getelementptr i8, ptr %v52, i64 %v82
call void @llvm.prefetch.p0(ptr %v83, i32 0, i32 2, i32 1)
%v84 = mul i64 %v63, 683
%v85 = add i64 %v84, 448
%v86 = getelementptr i8, ptr %v52, i64 %v85
call void @llvm.prefetch.p0(ptr %v86, i32 0, i32 2, i32 1)
%v87 = mul i64 %v63, 683
%v88 = add i64 %v87, 512
%v89 = getelementptr i8, ptr %v52, i64 %v88
call void @llvm.prefetch.p0(ptr %v89, i32 0, i32 2, i32 1)
%v90 = mul i64 %v63, 683
%v91 = add i64 %v90, 576
%v92 = getelementptr i8, ptr %v52, i64 %v91
call void @llvm.prefetch.p0(ptr %v92, i32 0, i32 2, i32 1)
%v93 = mul i64 %v63, 683
%v94 = add i64 %v93, 640
%v95 = getelementptr i8, ptr %v52, i64 %v94
call void @llvm.prefetch.p0(ptr %v95, i32 0, i32 2, i32 1)
%v96 = mul i64 %v63, 16
%v97 = mul i64 %v63, 16
%v98 = mul i64 %v97, 32
%v99 = mul i64 %v98, 4
%v100 = getelementptr i8, ptr %v49, i64 %v99
%v101 = getelementptr float, ptr %v57, i64 %v96
call void @llvm.x86.tileloadd64(i8 4, ptr %v101, i64 704)
call void @llvm.x86.tileloadd64(i8 6, ptr %v100, i64 128)
call void @llvm.x86.tdpbf16ps(i8 0, i8 4, i8 6)
%v102 = getelementptr i8, ptr %v100, i64 64
call void @llvm.x86.tileloadd64(i8 7, ptr %v102, i64 128)
call void @llvm.x86.tdpbf16ps(i8 1, i8 4, i8 7)
%v103 = getelementptr float, ptr %v60, i64 %v96
call void @llvm.x86.tileloadd64(i8 5, ptr %v103, i64 704)
call void @llvm.x86.tdpbf16ps(i8 2, i8 5, i8 6)
call void @llvm.x86.tdpbf16ps(i8 3, i8 5, i8 7)
%v104 = add i64 %v63, 1
store i64 %v104, ptr %v61, align 1
%v105 = icmp slt i64 %v104, 11
br i1 %v105, label %v62, label %v106, !llvm.loop !2
v106:
call void @llvm.x86.tilestored64(i8 0, ptr %v6, i64 128)
call void @llvm.x86.tilestored64(i8 1, ptr %v53, i64 128)
call void @llvm.x86.tilestored64(i8 2, ptr %v54, i64 128)
call void @llvm.x86.tilestored64(i8 3, ptr %v55, i64 128)
%v107 = sub i64 71, %v47
%v108 = icmp sgt i64 %v107, 32
%v109 = select i1 %v108, i64 32, i64 %v107
store i64 0, ptr %v110, align 1
%v111 = icmp sgt i64 %v109, 0
br i1 %v111, label %v112, label %v113
v112:
br label %v114
v114:
%v115 = load i64, ptr %v110, align 1
%v116 = add i64 %v47, %v115
%v117 = icmp slt i64 %v43, 3
br i1 %v117, label %v118, label %v119
v118:
%v120 = mul i64 %v115, 32
%v121 = getelementptr float, ptr %v6, i64 %v120
%v122 = load <16 x float>, ptr %v121, align 1
%v123 = mul i64 %v43, 32
%v124 = getelementptr float, ptr %tensor2, i64 %v123
%v125 = load <16 x float>, ptr %v124, align 1
%v126 = fadd contract <16 x float> %v122, %v125
%v127 = insertelement <16 x float> poison, float 0x3fe0000000000000, i32 0
%v128 = shufflevector <16 x float> %v127, <16 x float> %v127, <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v129 = fmul contract <16 x float> %v126, %v128
%v130 = call <16 x float> @llvm.arithmetic.fence.v16f32(<16 x float> %v129)
%v131 = insertelement <16 x float> poison, float 0x3fe6a09e60000000, i32 0
%v132 = shufflevector <16 x float> %v131, <16 x float> %v131, <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v133 = fmul contract <16 x float> %v126, %v132
%v134 = call <16 x float> @llvm.arithmetic.fence.v16f32(<16 x float> %v133)
%v135 = fcmp olt <16 x float> %v134, <float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000>
%v136 = select <16 x i1> %v135, <16 x float> <float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000>, <16 x float> %v134
%v137 = fcmp ogt <16 x float> %v136, <float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000>
%v138 = select <16 x i1> %v137, <16 x float> <float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000>, <16 x float> %v136
%v139 = fmul contract <16 x float> %v138, %v138
%v140 = fmul contract <16 x float> %v139, <float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000>
%v141 = fadd contract <16 x float> %v140, <float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000>
%v142 = fmul contract <16 x float> %v141, %v139
%v143 = fadd contract <16 x float> %v142, <float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000>
%v144 = fmul contract <16 x float> %v143, %v139
%v145 = fadd contract <16 x float> %v144, <float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000>
%v146 = fmul contract <16 x float> %v145, %v139
%v147 = fadd contract <16 x float> %v146, <float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000>
%v148 = fmul contract <16 x float> %v147, %v139
%v149 = fadd contract <16 x float> %v148, <float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000>
%v150 = fmul contract <16 x float> %v138, %v149
%v151 = fmul contract <16 x float> %v139, <float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000>
%v152 = fadd contract <16 x float> %v151, <float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000>
%v153 = fmul contract <16 x float> %v152, %v139
%v154 = fadd contract <16 x float> %v153, <float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000>
%v155 = fmul contract <16 x float> %v154, %v139
%v156 = fadd contract <16 x float> %v155, <float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000>
%v157 = fmul contract <16 x float> %v156, %v139
%v158 = fadd contract <16 x float> %v157, <float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000>
%v159 = fmul contract <16 x float> %v158, %v139
%v160 = fadd contract <16 x float> %v159, <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>
%v161 = fdiv <16 x float> %v150, %v160
%v162 = fcmp olt <16 x float> %v161, <float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000>
%v163 = select <16 x i1> %v162, <16 x float> <float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000>, <16 x float> %v161
%v164 = fcmp ogt <16 x float> %v163, <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>
%v165 = select <16 x i1> %v164, <16 x float> <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>, <16 x float> %v163
%v166 = insertelement <16 x float> poison, float 0x3ff0000000000000, i32 0
%v167 = shufflevector <16 x float> %v166, <16 x float> %v166, <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v168 = fadd contract <16 x float> %v165, %v167
%v169 = fmul contract <16 x float> %v130, %v168
%v170 = call <16 x float> @llvm.arithmetic.fence.v16f32(<16 x float> %v169)
%v171 = mul i64 %v116, 101
%v172 = add i64 %v171, %v123
%v173 = getelementptr float, ptr %tensor3, i64 %v172
store <16 x float> %v170, ptr %v173, align 1
br label %v119
v119:
%v174 = icmp sge i64 %v43, 3
br i1 %v174, label %v175, label %v176
v175:
%v177 = mul i64 %v115, 32
%v178 = getelementptr float, ptr %v6, i64 %v177
%v179 = load <5 x float>, ptr %v178, align 1
%v180 = mul i64 %v43, 32
%v181 = getelementptr float, ptr %tensor2, i64 %v180
%v182 = load <5 x float>, ptr %v181, align 1
%v183 = fadd contract <5 x float> %v179, %v182
%v184 = insertelement <5 x float> poison, float 0x3fe0000000000000, i32 0
%v185 = shufflevector <5 x float> %v184, <5 x float> %v184, <5 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0>
%v186 = fmul contract <5 x float> %v183, %v185
%v187 = call <5 x float> @llvm.arithmetic.fence.v5f32(<5 x float> %v186)
%v188 = insertelement <5 x float> poison, float 0x3fe6a09e60000000, i32 0
%v189 = shufflevector <5 x float> %v188, <5 x float> %v188, <5 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0>
%v190 = fmul contract <5 x float> %v183, %v189
%v191 = call <5 x float> @llvm.arithmetic.fence.v5f32(<5 x float> %v190)
%v192 = fcmp olt <5 x float> %v191, <float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000>
%v193 = select <5 x i1> %v192, <5 x float> <float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000>, <5 x float> %v191
%v194 = fcmp ogt <5 x float> %v193, <float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000>
%v195 = select <5 x i1> %v194, <5 x float> <float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000>, <5 x float> %v193
%v196 = fmul contract <5 x float> %v195, %v195
%v197 = fmul contract <5 x float> %v196, <float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000>
%v198 = fadd contract <5 x float> %v197, <float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000>
%v199 = fmul contract <5 x float> %v198, %v196
%v200 = fadd contract <5 x float> %v199, <float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000>
%v201 = fmul contract <5 x float> %v200, %v196
%v202 = fadd contract <5 x float> %v201, <float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000>
%v203 = fmul contract <5 x float> %v202, %v196
%v204 = fadd contract <5 x float> %v203, <float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000>
%v205 = fmul contract <5 x float> %v204, %v196
%v206 = fadd contract <5 x float> %v205, <float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000>
%v207 = fmul contract <5 x float> %v195, %v206
%v208 = fmul contract <5 x float> %v196, <float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000>
%v209 = fadd contract <5 x float> %v208, <float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000>
%v210 = fmul contract <5 x float> %v209, %v196
%v211 = fadd contract <5 x float> %v210, <float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000>
%v212 = fmul contract <5 x float> %v211, %v196
%v213 = fadd contract <5 x float> %v212, <float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000>
%v214 = fmul contract <5 x float> %v213, %v196
%v215 = fadd contract <5 x float> %v214, <float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000>
%v216 = fmul contract <5 x float> %v215, %v196
%v217 = fadd contract <5 x float> %v216, <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>
%v218 = fdiv <5 x float> %v207, %v217
%v219 = fcmp olt <5 x float> %v218, <float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000>
%v220 = select <5 x i1> %v219, <5 x float> <float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000>, <5 x float> %v218
%v221 = fcmp ogt <5 x float> %v220, <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>
%v222 = select <5 x i1> %v221, <5 x float> <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>, <5 x float> %v220
%v223 = insertelement <5 x float> poison, float 0x3ff0000000000000, i32 0
%v224 = shufflevector <5 x float> %v223, <5 x float> %v223, <5 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0>
%v225 = fadd contract <5 x float> %v222, %v224
%v226 = fmul contract <5 x float> %v187, %v225
%v227 = call <5 x float> @llvm.arithmetic.fence.v5f32(<5 x float> %v226)
%v228 = mul i64 %v116, 101
%v229 = add i64 %v228, %v180
%v230 = getelementptr float, ptr %tensor3, i64 %v229
store <5 x float> %v227, ptr %v230, align 1
br label %v176
v176:
%v231 = icmp slt i64 %v43, 3
br i1 %v231, label %v232, label %v233
v232:
%v234 = mul i64 %v115, 32
%v235 = add i64 %v234, 16
%v236 = getelementptr float, ptr %v6, i64 %v235
%v237 = load <16 x float>, ptr %v236, align 1
%v238 = mul i64 %v43, 32
%v239 = add i64 %v238, 16
%v240 = getelementptr float, ptr %tensor2, i64 %v239
%v241 = load <16 x float>, ptr %v240, align 1
%v242 = fadd contract <16 x float> %v237, %v241
%v243 = insertelement <16 x float> poison, float 0x3fe0000000000000, i32 0
%v244 = shufflevector <16 x float> %v243, <16 x float> %v243, <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v245 = fmul contract <16 x float> %v242, %v244
%v246 = call <16 x float> @llvm.arithmetic.fence.v16f32(<16 x float> %v245)
%v247 = insertelement <16 x float> poison, float 0x3fe6a09e60000000, i32 0
%v248 = shufflevector <16 x float> %v247, <16 x float> %v247, <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v249 = fmul contract <16 x float> %v242, %v248
%v250 = call <16 x float> @llvm.arithmetic.fence.v16f32(<16 x float> %v249)
%v251 = fcmp olt <16 x float> %v250, <float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000>
%v252 = select <16 x i1> %v251, <16 x float> <float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000>, <16 x float> %v250
%v253 = fcmp ogt <16 x float> %v252, <float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000>
%v254 = select <16 x i1> %v253, <16 x float> <float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000>, <16 x float> %v252
%v255 = fmul contract <16 x float> %v254, %v254
%v256 = fmul contract <16 x float> %v255, <float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000>
%v257 = fadd contract <16 x float> %v256, <float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000>
%v258 = fmul contract <16 x float> %v257, %v255
%v259 = fadd contract <16 x float> %v258, <float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000>
%v260 = fmul contract <16 x float> %v259, %v255
%v261 = fadd contract <16 x float> %v260, <float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000>
%v262 = fmul contract <16 x float> %v261, %v255
%v263 = fadd contract <16 x float> %v262, <float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000>
%v264 = fmul contract <16 x float> %v263, %v255
%v265 = fadd contract <16 x float> %v264, <float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000>
%v266 = fmul contract <16 x float> %v254, %v265
%v267 = fmul contract <16 x float> %v255, <float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000>
%v268 = fadd contract <16 x float> %v267, <float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000>
%v269 = fmul contract <16 x float> %v268, %v255
%v270 = fadd contract <16 x float> %v269, <float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000>
%v271 = fmul contract <16 x float> %v270, %v255
%v272 = fadd contract <16 x float> %v271, <float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000>
%v273 = fmul contract <16 x float> %v272, %v255
%v274 = fadd contract <16 x float> %v273, <float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000>
%v275 = fmul contract <16 x float> %v274, %v255
%v276 = fadd contract <16 x float> %v275, <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>
%v277 = fdiv <16 x float> %v266, %v276
%v278 = fcmp olt <16 x float> %v277, <float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000>
%v279 = select <16 x i1> %v278, <16 x float> <float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000>, <16 x float> %v277
%v280 = fcmp ogt <16 x float> %v279, <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>
%v281 = select <16 x i1> %v280, <16 x float> <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>, <16 x float> %v279
%v282 = insertelement <16 x float> poison, float 0x3ff0000000000000, i32 0
%v283 = shufflevector <16 x float> %v282, <16 x float> %v282, <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v284 = fadd contract <16 x float> %v281, %v283
%v285 = fmul contract <16 x float> %v246, %v284
%v286 = call <16 x float> @llvm.arithmetic.fence.v16f32(<16 x float> %v285)
%v287 = mul i64 %v116, 101
%v288 = add i64 %v287, %v239
%v289 = getelementptr float, ptr %tensor3, i64 %v288
store <16 x float> %v286, ptr %v289, align 1
br label %v233
v233:
%v290 = add i64 %v115, 1
store i64 %v290, ptr %v110, align 1
%v291 = icmp slt i64 %v290, %v109
br i1 %v291, label %v114, label %v292, !llvm.loop !3
v292:
br label %v113
v113:
%v293 = add i64 %v46, 1
store i64 %v293, ptr %v44, align 1
%v294 = icmp slt i64 %v293, 2
br i1 %v294, label %v45, label %v295, !llvm.loop !4
v295:
%v296 = mul i64 %v43, 22528
%v297 = getelementptr i8, ptr %tensor1, i64 %v296
%v298 = getelementptr i8, ptr %v297, i64 37548
%v299 = getelementptr float, ptr %v6, i64 16
call void @llvm.x86.tilezero(i8 0)
call void @llvm.x86.tilezero(i8 1)
%v300 = getelementptr float, ptr %scratch, i64 11264
store i64 0, ptr %v301, align 1
br label %v302
v302:
%v303 = load i64, ptr %v301, align 1
%v304 = mul i64 %v303, 683
%v305 = getelementptr i8, ptr %v298, i64 %v304
call void @llvm.prefetch.p0(ptr %v305, i32 0, i32 2, i32 1)
%v306 = mul i64 %v303, 683
%v307 = add i64 %v306, 64
%v308 = getelementptr i8, ptr %v298, i64 %v307
call void @llvm.prefetch.p0(ptr %v308, i32 0, i32 2, i32 1)
%v309 = mul i64 %v303, 683
%v310 = add i64 %v309, 128
%v311 = getelementptr i8, ptr %v298, i64 %v310
call void @llvm.prefetch.p0(ptr %v311, i32 0, i32 2, i32 1)
%v312 = mul i64 %v303, 683
%v313 = add i64 %v312, 192
%v314 = getelementptr i8, ptr %v298, i64 %v313
call void @llvm.prefetch.p0(ptr %v314, i32 0, i32 2, i32 1)
%v315 = mul i64 %v303, 683
%v316 = add i64 %v315, 256
%v317 = getelementptr i8, ptr %v298, i64 %v316
call void @llvm.prefetch.p0(ptr %v317, i32 0, i32 2, i32 1)
%v318 = mul i64 %v303, 683
%v319 = add i64 %v318, 320
%v320 = getelementptr i8, ptr %v298, i64 %v319
call void @llvm.prefetch.p0(ptr %v320, i32 0, i32 2, i32 1)
%v321 = mul i64 %v303, 683
%v322 = add i64 %v321, 384
%v323 = getelementptr i8, ptr %v298, i64 %v322
call void @llvm.prefetch.p0(ptr %v323, i32 0, i32 2, i32 1)
%v324 = mul i64 %v303, 683
%v325 = add i64 %v324, 448
%v326 = getelementptr i8, ptr %v298, i64 %v325
call void @llvm.prefetch.p0(ptr %v326, i32 0, i32 2, i32 1)
%v327 = mul i64 %v303, 683
%v328 = add i64 %v327, 512
%v329 = getelementptr i8, ptr %v298, i64 %v328
call void @llvm.prefetch.p0(ptr %v329, i32 0, i32 2, i32 1)
%v330 = mul i64 %v303, 683
%v331 = add i64 %v330, 576
%v332 = getelementptr i8, ptr %v298, i64 %v331
call void @llvm.prefetch.p0(ptr %v332, i32 0, i32 2, i32 1)
%v333 = mul i64 %v303, 683
%v334 = add i64 %v333, 640
%v335 = getelementptr i8, ptr %v298, i64 %v334
call void @llvm.prefetch.p0(ptr %v335, i32 0, i32 2, i32 1)
%v336 = mul i64 %v303, 16
%v337 = mul i64 %v303, 16
%v338 = mul i64 %v337, 32
%v339 = mul i64 %v338, 4
%v340 = getelementptr i8, ptr %v297, i64 %v339
%v341 = getelementptr float, ptr %v300, i64 %v336
call void @llvm.x86.tileloadd64(i8 4, ptr %v341, i64 704)
call void @llvm.x86.tileloadd64(i8 6, ptr %v340, i64 128)
call void @llvm.x86.tdpbf16ps(i8 0, i8 4, i8 6)
%v342 = getelementptr i8, ptr %v340, i64 64
call void @llvm.x86.tileloadd64(i8 7, ptr %v342, i64 128)
call void @llvm.x86.tdpbf16ps(i8 1, i8 4, i8 7)
%v343 = add i64 %v303, 1
store i64 %v343, ptr %v301, align 1
%v344 = icmp slt i64 %v343, 11
br i1 %v344, label %v302, label %v345, !llvm.loop !5
v345:
call void @llvm.x86.tilestored64(i8 0, ptr %v6, i64 128)
call void @llvm.x86.tilestored64(i8 1, ptr %v299, i64 128)
store i64 0, ptr %v346, align 1
br label %v347
v347:
%v348 = load i64, ptr %v346, align 1
%v349 = add i64 %v348, 64
%v350 = icmp slt i64 %v43, 3
br i1 %v350, label %v351, label %v352
v351:
%v353 = mul i64 %v348, 32
%v354 = getelementptr float, ptr %v6, i64 %v353
%v355 = load <16 x float>, ptr %v354, align 1
%v356 = mul i64 %v43, 32
%v357 = getelementptr float, ptr %tensor2, i64 %v356
%v358 = load <16 x float>, ptr %v357, align 1
%v359 = fadd contract <16 x float> %v355, %v358
%v360 = insertelement <16 x float> poison, float 0x3fe0000000000000, i32 0
%v361 = shufflevector <16 x float> %v360, <16 x float> %v360, <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v362 = fmul contract <16 x float> %v359, %v361
%v363 = call <16 x float> @llvm.arithmetic.fence.v16f32(<16 x float> %v362)
%v364 = insertelement <16 x float> poison, float 0x3fe6a09e60000000, i32 0
%v365 = shufflevector <16 x float> %v364, <16 x float> %v364, <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v366 = fmul contract <16 x float> %v359, %v365
%v367 = call <16 x float> @llvm.arithmetic.fence.v16f32(<16 x float> %v366)
%v368 = fcmp olt <16 x float> %v367, <float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000>
%v369 = select <16 x i1> %v368, <16 x float> <float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000>, <16 x float> %v367
%v370 = fcmp ogt <16 x float> %v369, <float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000>
%v371 = select <16 x i1> %v370, <16 x float> <float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000>, <16 x float> %v369
%v372 = fmul contract <16 x float> %v371, %v371
%v373 = fmul contract <16 x float> %v372, <float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000>
%v374 = fadd contract <16 x float> %v373, <float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000>
%v375 = fmul contract <16 x float> %v374, %v372
%v376 = fadd contract <16 x float> %v375, <float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000>
%v377 = fmul contract <16 x float> %v376, %v372
%v378 = fadd contract <16 x float> %v377, <float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000>
%v379 = fmul contract <16 x float> %v378, %v372
%v380 = fadd contract <16 x float> %v379, <float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000>
%v381 = fmul contract <16 x float> %v380, %v372
%v382 = fadd contract <16 x float> %v381, <float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000>
%v383 = fmul contract <16 x float> %v371, %v382
%v384 = fmul contract <16 x float> %v372, <float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000>
%v385 = fadd contract <16 x float> %v384, <float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000>
%v386 = fmul contract <16 x float> %v385, %v372
%v387 = fadd contract <16 x float> %v386, <float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000>
%v388 = fmul contract <16 x float> %v387, %v372
%v389 = fadd contract <16 x float> %v388, <float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000>
%v390 = fmul contract <16 x float> %v389, %v372
%v391 = fadd contract <16 x float> %v390, <float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000>
%v392 = fmul contract <16 x float> %v391, %v372
%v393 = fadd contract <16 x float> %v392, <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>
%v394 = fdiv <16 x float> %v383, %v393
%v395 = fcmp olt <16 x float> %v394, <float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000>
%v396 = select <16 x i1> %v395, <16 x float> <float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000>, <16 x float> %v394
%v397 = fcmp ogt <16 x float> %v396, <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>
%v398 = select <16 x i1> %v397, <16 x float> <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>, <16 x float> %v396
%v399 = insertelement <16 x float> poison, float 0x3ff0000000000000, i32 0
%v400 = shufflevector <16 x float> %v399, <16 x float> %v399, <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v401 = fadd contract <16 x float> %v398, %v400
%v402 = fmul contract <16 x float> %v363, %v401
%v403 = call <16 x float> @llvm.arithmetic.fence.v16f32(<16 x float> %v402)
%v404 = mul i64 %v349, 101
%v405 = add i64 %v404, %v356
%v406 = getelementptr float, ptr %tensor3, i64 %v405
store <16 x float> %v403, ptr %v406, align 1
br label %v352
v352:
%v407 = icmp sge i64 %v43, 3
br i1 %v407, label %v408, label %v409
v408:
%v410 = mul i64 %v348, 32
%v411 = getelementptr float, ptr %v6, i64 %v410
%v412 = load <5 x float>, ptr %v411, align 1
%v413 = mul i64 %v43, 32
%v414 = getelementptr float, ptr %tensor2, i64 %v413
%v415 = load <5 x float>, ptr %v414, align 1
%v416 = fadd contract <5 x float> %v412, %v415
%v417 = insertelement <5 x float> poison, float 0x3fe0000000000000, i32 0
%v418 = shufflevector <5 x float> %v417, <5 x float> %v417, <5 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0>
%v419 = fmul contract <5 x float> %v416, %v418
%v420 = call <5 x float> @llvm.arithmetic.fence.v5f32(<5 x float> %v419)
%v421 = insertelement <5 x float> poison, float 0x3fe6a09e60000000, i32 0
%v422 = shufflevector <5 x float> %v421, <5 x float> %v421, <5 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0>
%v423 = fmul contract <5 x float> %v416, %v422
%v424 = call <5 x float> @llvm.arithmetic.fence.v5f32(<5 x float> %v423)
%v425 = fcmp olt <5 x float> %v424, <float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000>
%v426 = select <5 x i1> %v425, <5 x float> <float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000>, <5 x float> %v424
%v427 = fcmp ogt <5 x float> %v426, <float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000>
%v428 = select <5 x i1> %v427, <5 x float> <float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000>, <5 x float> %v426
%v429 = fmul contract <5 x float> %v428, %v428
%v430 = fmul contract <5 x float> %v429, <float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000>
%v431 = fadd contract <5 x float> %v430, <float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000>
%v432 = fmul contract <5 x float> %v431, %v429
%v433 = fadd contract <5 x float> %v432, <float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000>
%v434 = fmul contract <5 x float> %v433, %v429
%v435 = fadd contract <5 x float> %v434, <float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000>
%v436 = fmul contract <5 x float> %v435, %v429
%v437 = fadd contract <5 x float> %v436, <float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000>
%v438 = fmul contract <5 x float> %v437, %v429
%v439 = fadd contract <5 x float> %v438, <float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000>
%v440 = fmul contract <5 x float> %v428, %v439
%v441 = fmul contract <5 x float> %v429, <float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000>
%v442 = fadd contract <5 x float> %v441, <float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000>
%v443 = fmul contract <5 x float> %v442, %v429
%v444 = fadd contract <5 x float> %v443, <float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000>
%v445 = fmul contract <5 x float> %v444, %v429
%v446 = fadd contract <5 x float> %v445, <float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000>
%v447 = fmul contract <5 x float> %v446, %v429
%v448 = fadd contract <5 x float> %v447, <float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000>
%v449 = fmul contract <5 x float> %v448, %v429
%v450 = fadd contract <5 x float> %v449, <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>
%v451 = fdiv <5 x float> %v440, %v450
%v452 = fcmp olt <5 x float> %v451, <float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000>
%v453 = select <5 x i1> %v452, <5 x float> <float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000>, <5 x float> %v451
%v454 = fcmp ogt <5 x float> %v453, <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>
%v455 = select <5 x i1> %v454, <5 x float> <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>, <5 x float> %v453
%v456 = insertelement <5 x float> poison, float 0x3ff0000000000000, i32 0
%v457 = shufflevector <5 x float> %v456, <5 x float> %v456, <5 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0>
%v458 = fadd contract <5 x float> %v455, %v457
%v459 = fmul contract <5 x float> %v420, %v458
%v460 = call <5 x float> @llvm.arithmetic.fence.v5f32(<5 x float> %v459)
%v461 = mul i64 %v349, 101
%v462 = add i64 %v461, %v413
%v463 = getelementptr float, ptr %tensor3, i64 %v462
store <5 x float> %v460, ptr %v463, align 1
br label %v409
v409:
%v464 = icmp slt i64 %v43, 3
br i1 %v464, label %v465, label %v466
v465:
%v467 = mul i64 %v348, 32
%v468 = add i64 %v467, 16
%v469 = getelementptr float, ptr %v6, i64 %v468
%v470 = load <16 x float>, ptr %v469, align 1
%v471 = mul i64 %v43, 32
%v472 = add i64 %v471, 16
%v473 = getelementptr float, ptr %tensor2, i64 %v472
%v474 = load <16 x float>, ptr %v473, align 1
%v475 = fadd contract <16 x float> %v470, %v474
%v476 = insertelement <16 x float> poison, float 0x3fe0000000000000, i32 0
%v477 = shufflevector <16 x float> %v476, <16 x float> %v476, <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v478 = fmul contract <16 x float> %v475, %v477
%v479 = call <16 x float> @llvm.arithmetic.fence.v16f32(<16 x float> %v478)
%v480 = insertelement <16 x float> poison, float 0x3fe6a09e60000000, i32 0
%v481 = shufflevector <16 x float> %v480, <16 x float> %v480, <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v482 = fmul contract <16 x float> %v475, %v481
%v483 = call <16 x float> @llvm.arithmetic.fence.v16f32(<16 x float> %v482)
%v484 = fcmp olt <16 x float> %v483, <float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000>
%v485 = select <16 x i1> %v484, <16 x float> <float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000>, <16 x float> %v483
%v486 = fcmp ogt <16 x float> %v485, <float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000>
%v487 = select <16 x i1> %v486, <16 x float> <float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000>, <16 x float> %v485
%v488 = fmul contract <16 x float> %v487, %v487
%v489 = fmul contract <16 x float> %v488, <float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000>
%v490 = fadd contract <16 x float> %v489, <float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000>
%v491 = fmul contract <16 x float> %v490, %v488
%v492 = fadd contract <16 x float> %v491, <float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000>
%v493 = fmul contract <16 x float> %v492, %v488
%v494 = fadd contract <16 x float> %v493, <float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000>
%v495 = fmul contract <16 x float> %v494, %v488
%v496 = fadd contract <16 x float> %v495, <float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000>
%v497 = fmul contract <16 x float> %v496, %v488
%v498 = fadd contract <16 x float> %v497, <float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000>
%v499 = fmul contract <16 x float> %v487, %v498
%v500 = fmul contract <16 x float> %v488, <float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000>
%v501 = fadd contract <16 x float> %v500, <float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000>
%v502 = fmul contract <16 x float> %v501, %v488
%v503 = fadd contract <16 x float> %v502, <float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000>
%v504 = fmul contract <16 x float> %v503, %v488
%v505 = fadd contract <16 x float> %v504, <float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000>
%v506 = fmul contract <16 x float> %v505, %v488
%v507 = fadd contract <16 x float> %v506, <float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000>
%v508 = fmul contract <16 x float> %v507, %v488
%v509 = fadd contract <16 x float> %v508, <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>
%v510 = fdiv <16 x float> %v499, %v509
%v511 = fcmp olt <16 x float> %v510, <float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000>
%v512 = select <16 x i1> %v511, <16 x float> <float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000>, <16 x float> %v510
%v513 = fcmp ogt <16 x float> %v512, <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>
%v514 = select <16 x i1> %v513, <16 x float> <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>, <16 x float> %v512
%v515 = insertelement <16 x float> poison, float 0x3ff0000000000000, i32 0
%v516 = shufflevector <16 x float> %v515, <16 x float> %v515, <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v517 = fadd contract <16 x float> %v514, %v516
%v518 = fmul contract <16 x float> %v479, %v517
%v519 = call <16 x float> @llvm.arithmetic.fence.v16f32(<16 x float> %v518)
%v520 = mul i64 %v349, 101
%v521 = add i64 %v520, %v472
%v522 = getelementptr float, ptr %tensor3, i64 %v521
store <16 x float> %v519, ptr %v522, align 1
br label %v466
v466:
%v523 = add i64 %v348, 1
store i64 %v523, ptr %v346, align 1
%v524 = icmp slt i64 %v523, 7
br i1 %v524, label %v347, label %v525, !llvm.loop !6
v525:
%v526 = add i64 %v43, 1
store i64 %v526, ptr %v41, align 1
%v527 = icmp slt i64 %v526, 4
br i1 %v527, label %v42, label %v528, !llvm.loop !7
v528:
call void @llvm.x86.tilerelease()
ret i32 0
}
@tiles = internal constant [64 x i8] [i8 1, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 64, i8 0, i8 64, i8 0, i8 64, i8 0, i8 64, i8 0, i8 64, i8 0, i8 64, i8 0, i8 64, i8 0, i8 64, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 16, i8 16, i8 16, i8 16, i8 16, i8 16, i8 16, i8 16, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0], align 64
@has_asked = internal global i8 0
declare i64 @syscall(i64, i64, i64)
declare void @llvm.x86.ldtilecfg(ptr)
declare void @llvm.x86.tilezero(i8)
declare void @llvm.prefetch.p0(ptr, i32, i32, i32)
declare void @llvm.x86.tileloadd64(i8, ptr, i64)
declare void @llvm.x86.tdpbf16ps(i8, i8, i8)
declare void @llvm.x86.tilestored64(i8, ptr, i64)
declare <16 x float> @llvm.arithmetic.fence.v16f32(<16 x float>)
declare <5 x float> @llvm.arithmetic.fence.v5f32(<5 x float>)
declare void @llvm.x86.tilerelease()
!0 = distinct !{!0, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!1 = distinct !{!1, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!2 = distinct !{!2, !{!"llvm.loop.unroll.count", i32 2}, !{!"llvm.loop.isvectorized", i32 1}}
!3 = distinct !{!3, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!4 = distinct !{!4, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!5 = distinct !{!5, !{!"llvm.loop.unroll.count", i32 2}, !{!"llvm.loop.isvectorized", i32 1}}
!6 = distinct !{!6, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!7 = distinct !{!7, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
