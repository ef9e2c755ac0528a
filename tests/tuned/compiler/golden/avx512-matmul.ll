define i32 @matmul(i64 %task, ptr noalias %scratch, ptr noalias %tensor0, ptr noalias %tensor1, ptr noalias %tensor2, ptr noalias %tensor3) nounwind {
%v1 = alloca [1024 x float], align 64
%v2 = alloca [1 x i64], align 64
%v11 = alloca [1 x i64], align 64
%v36 = alloca [1 x i64], align 64
%v39 = alloca [1 x i64], align 64
%v56 = alloca [1 x i64], align 64
%v105 = alloca [1 x i64], align 64
%v296 = alloca [1 x i64], align 64
%v341 = alloca [1 x i64], align 64
call void @llvm.x86.ldtilecfg(ptr @tiles)
store i64 0, ptr %v2, align 1
br label %v3
v3:
%v4 = load i64, ptr %v2, align 1
%v5 = mul i64 %v4, 176
%v6 = getelementptr float, ptr %scratch, i64 %v5
%v7 = icmp sge i64 %v4, 0
%v8 = and i1 %v7, 1
%v9 = icmp slt i64 %v4, 71
%v10 = and i1 %v8, %v9
store i64 0, ptr %v11, align 1
br label %v12
v12:
%v13 = load i64, ptr %v11, align 1
%v14 = mul i64 %v13, 32
%v15 = getelementptr i16, ptr %v6, i64 %v14
%v16 = mul i64 %v4, 328
%v17 = add i64 %v16, %v14
%v18 = getelementptr float, ptr %tensor0, i64 %v17
%v19 = load <32 x float>, ptr %v18, align 1
%v20 = fptrunc <32 x float> %v19 to <32 x bfloat>
%v21 = bitcast <32 x bfloat> %v20 to <32 x i16>
store <32 x i16> %v21, ptr %v15, align 1
%v22 = add i64 %v13, 1
store i64 %v22, ptr %v11, align 1
%v23 = icmp slt i64 %v22, 10
br i1 %v23, label %v12, label %v24, !llvm.loop !0
v24:
%v25 = getelementptr i16, ptr %v6, i64 320
%v26 = mul i64 %v4, 328
%v27 = add i64 %v26, 320
%v28 = getelementptr float, ptr %tensor0, i64 %v27
%v29 = load <8 x float>, ptr %v28, align 1
%v30 = fptrunc <8 x float> %v29 to <8 x bfloat>
%v31 = bitcast <8 x bfloat> %v30 to <8 x i16>
store <8 x i16> %v31, ptr %v25, align 1
%v32 = getelementptr i16, ptr %v6, i64 328
store <24 x i16> <i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0>, ptr %v32, align 1
%v33 = add i64 %v4, 1
store i64 %v33, ptr %v2, align 1
%v34 = icmp slt i64 %v33, 71
br i1 %v34, label %v3, label %v35, !llvm.loop !1
v35:
store i64 0, ptr %v36, align 1
br label %v37
v37:
%v38 = load i64, ptr %v36, align 1
store i64 0, ptr %v39, align 1
br label %v40
v40:
%v41 = load i64, ptr %v39, align 1
%v42 = mul i64 %v41, 32
%v43 = mul i64 %v38, 22528
%v44 = getelementptr i8, ptr %tensor1, i64 %v43
%v45 = mul i64 %v41, 7510
%v46 = add i64 %v45, 22528
%v47 = getelementptr i8, ptr %v44, i64 %v46
%v48 = getelementptr float, ptr %v1, i64 16
%v49 = getelementptr float, ptr %v1, i64 512
%v50 = getelementptr float, ptr %v1, i64 528
call void @llvm.x86.tilezero(i8 0)
call void @llvm.x86.tilezero(i8 1)
call void @llvm.x86.tilezero(i8 2)
call void @llvm.x86.tilezero(i8 3)
%v51 = mul i64 %v42, 176
%v52 = getelementptr float, ptr %scratch, i64 %v51
%v53 = add i64 %v42, 16
%v54 = mul i64 %v53, 176
%v55 = getelementptr float, ptr %scratch, i64 %v54
store i64 0, ptr %v56, align 1
br label %v57
v57:
%v58 = load i64, ptr %v56, align 1
%v59 = mul i64 %v58, 683
%v60 = getelementptr i8, ptr %v47, i64 %v59
call void @llvm.prefetch.p0(ptr %v60, i32 0, i32 2, i32 1)
%v61 = mul i64 %v58, 683
%v62 = add i64 %v61, 64
%v63 = getelementptr i8, ptr %v47, i64 %v62
call void @llvm.prefetch.p0(ptr %v63, i32 0, i32 2, i32 1)
%v64 = mul i64 %v58, 683
%v65 = add i64 %v64, 128
%v66 = getelementptr i8, ptr %v47, i64 %v65
call void @llvm.prefetch.p0(ptr %v66, i32 0, i32 2, i32 1)
%v67 = mul i64 %v58, 683
%v68 = add i64 %v67, 192
%v69 = getelementptr i8, ptr %v47, i64 %v68
call void @llvm.prefetch.p0(ptr %v69, i32 0, i32 2, i32 1)
%v70 = mul i64 %v58, 683
%v71 = add i64 %v70, 256
%v72 = getelementptr i8, ptr %v47, i64 %v71
call void @llvm.prefetch.p0(ptr %v72, i32 0, i32 2, i32 1)
%v73 = mul i64 %v58, 683
%v74 = add i64 %v73, 320
%v75 = getelementptr i8, ptr %v47, i64 %v74
call void @llvm.prefetch.p0(ptr %v75, i32 0, i32 2, i32 1)
%v76 = mul i64 %v58, 683
%v77 = add i64 %v76, 384
%v78 = getelementptr i8, ptr %v47, i64 %v77
call void @llvm.prefetch.p0(ptr %v78, i32 0, i32 2, i32 1)
%v79 = mul i64 %v58, 683
%v80 = add i64 %v79, 448
%v81 = getelementptr i8, ptr %v47, i64 %v80
call void @llvm.prefetch.p0(ptr %v81, i32 0, i32 2, i32 1)
%v82 = mul i64 %v58, 683
%v83 = add i64 %v82, 512
%v84 = getelementptr i8, ptr %v47, i64 %v83
call void @llvm.prefetch.p0(ptr %v84, i32 0, i32 2, i32 1)
%v85 = mul i64 %v58, 683
%v86 = add i64 %v85, 576
%v87 = getelementptr i8, ptr %v47, i64 %v86
call void @llvm.prefetch.p0(ptr %v87, i32 0, i32 2, i32 1)
%v88 = mul i64 %v58, 683
%v89 = add i64 %v88, 640
%v90 = getelementptr i8, ptr %v47, i64 %v89
call void @llvm.prefetch.p0(ptr %v90, i32 0, i32 2, i32 1)
%v91 = mul i64 %v58, 16
%v92 = mul i64 %v58, 16
%v93 = mul i64 %v92, 32
%v94 = mul i64 %v93, 4
%v95 = getelementptr i8, ptr %v44, i64 %v94
%v96 = getelementptr float, ptr %v52, i64 %v91
call void @llvm.x86.tileloadd64(i8 4, ptr %v96, i64 704)
call void @llvm.x86.tileloadd64(i8 6, ptr %v95, i64 128)
call void @llvm.x86.tdpbf16ps(i8 0, i8 4, i8 6)
%v97 = getelementptr i8, ptr %v95, i64 64
call void @llvm.x86.tileloadd64(i8 7, ptr %v97, i64 128)
call void @llvm.x86.tdpbf16ps(i8 1, i8 4, i8 7)
%v98 = getelementptr float, ptr %v55, i64 %v91
call void @llvm.x86.tileloadd64(i8 5, ptr %v98, i64 704)
call void @llvm.x86.tdpbf16ps(i8 2, i8 5, i8 6)
call void @llvm.x86.tdpbf16ps(i8 3, i8 5, i8 7)
%v99 = add i64 %v58, 1
store i64 %v99, ptr %v56, align 1
%v100 = icmp slt i64 %v99, 11
br i1 %v100, label %v57, label %v101, !llvm.loop !2
v101:
call void @llvm.x86.tilestored64(i8 0, ptr %v1, i64 128)
call void @llvm.x86.tilestored64(i8 1, ptr %v48, i64 128)
call void @llvm.x86.tilestored64(i8 2, ptr %v49, i64 128)
call void @llvm.x86.tilestored64(i8 3, ptr %v50, i64 128)
%v102 = sub i64 71, %v42
%v103 = icmp sgt i64 %v102, 32
%v104 = select i1 %v103, i64 32, i64 %v102
store i64 0, ptr %v105, align 1
%v106 = icmp sgt i64 %v104, 0
br i1 %v106, label %v107, label %v108
v107:
br label %v109
v109:
%v110 = load i64, ptr %v105, align 1
%v111 = add i64 %v42, %v110
%v112 = icmp slt i64 %v38, 3
br i1 %v112, label %v113, label %v114
v113:
%v115 = mul i64 %v110, 32
%v116 = getelementptr float, ptr %v1, i64 %v115
%v117 = load <16 x float>, ptr %v116, align 1
%v118 = mul i64 %v38, 32
%v119 = getelementptr float, ptr %tensor2, i64 %v118
%v120 = load <16 x float>, ptr %v119, align 1
%v121 = fadd contract <16 x float> %v117, %v120
%v122 = insertelement <16 x float> poison, float 0x3fe0000000000000, i32 0
%v123 = shufflevector <16 x float> %v122, <16 x float> %v122, <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v124 = fmul contract <16 x float> %v121, %v123
%v125 = call <16 x float> @llvm.arithmetic.fence.v16f32(<16 x float> %v124)
%v126 = insertelement <16 x float> poison, float 0x3fe6a09e60000000, i32 0
%v127 = shufflevector <16 x float> %v126, <16 x float> %v126, <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v128 = fmul contract <16 x float> %v121, %v127
%v129 = call <16 x float> @llvm.arithmetic.fence.v16f32(<16 x float> %v128)
%v130 = fcmp olt <16 x float> %v129, <float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000>
%v131 = select <16 x i1> %v130, <16 x float> <float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000>, <16 x float> %v129
%v132 = fcmp ogt <16 x float> %v131, <float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000>
%v133 = select <16 x i1> %v132, <16 x float> <float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000>, <16 x float> %v131
%v134 = fmul contract <16 x float> %v133, %v133
%v135 = fmul contract <16 x float> %v134, <float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000>
%v136 = fadd contract <16 x float> %v135, <float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000>
%v137 = fmul contract <16 x float> %v136, %v134
%v138 = fadd contract <16 x float> %v137, <float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000>
%v139 = fmul contract <16 x float> %v138, %v134
%v140 = fadd contract <16 x float> %v139, <float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000>
%v141 = fmul contract <16 x float> %v140, %v134
%v142 = fadd contract <16 x float> %v141, <float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000>
%v143 = fmul contract <16 x float> %v142, %v134
%v144 = fadd contract <16 x float> %v143, <float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000>
%v145 = fmul contract <16 x float> %v133, %v144
%v146 = fmul contract <16 x float> %v134, <float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000>
%v147 = fadd contract <16 x float> %v146, <float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000>
%v148 = fmul contract <16 x float> %v147, %v134
%v149 = fadd contract <16 x float> %v148, <float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000>
%v150 = fmul contract <16 x float> %v149, %v134
%v151 = fadd contract <16 x float> %v150, <float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000>
%v152 = fmul contract <16 x float> %v151, %v134
%v153 = fadd contract <16 x float> %v152, <float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000>
%v154 = fmul contract <16 x float> %v153, %v134
%v155 = fadd contract <16 x float> %v154, <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>
%v156 = fdiv <16 x float> %v145, %v155
%v157 = fcmp olt <16 x float> %v156, <float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000>
%v158 = select <16 x i1> %v157, <16 x float> <float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000>, <16 x float> %v156
%v159 = fcmp ogt <16 x float> %v158, <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>
%v160 = select <16 x i1> %v159, <16 x float> <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>, <16 x float> %v158
%v161 = insertelement <16 x float> poison, float 0x3ff0000000000000, i32 0
%v162 = shufflevector <16 x float> %v161, <16 x float> %v161, <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v163 = fadd contract <16 x float> %v160, %v162
%v164 = fmul contract <16 x float> %v125, %v163
%v165 = call <16 x float> @llvm.arithmetic.fence.v16f32(<16 x float> %v164)
%v166 = mul i64 %v111, 101
%v167 = add i64 %v166, %v118
%v168 = getelementptr float, ptr %tensor3, i64 %v167
store <16 x float> %v165, ptr %v168, align 1
br label %v114
v114:
%v169 = icmp sge i64 %v38, 3
br i1 %v169, label %v170, label %v171
v170:
%v172 = mul i64 %v110, 32
%v173 = getelementptr float, ptr %v1, i64 %v172
%v174 = load <5 x float>, ptr %v173, align 1
%v175 = mul i64 %v38, 32
%v176 = getelementptr float, ptr %tensor2, i64 %v175
%v177 = load <5 x float>, ptr %v176, align 1
%v178 = fadd contract <5 x float> %v174, %v177
%v179 = insertelement <5 x float> poison, float 0x3fe0000000000000, i32 0
%v180 = shufflevector <5 x float> %v179, <5 x float> %v179, <5 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0>
%v181 = fmul contract <5 x float> %v178, %v180
%v182 = call <5 x float> @llvm.arithmetic.fence.v5f32(<5 x float> %v181)
%v183 = insertelement <5 x float> poison, float 0x3fe6a09e60000000, i32 0
%v184 = shufflevector <5 x float> %v183, <5 x float> %v183, <5 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0>
%v185 = fmul contract <5 x float> %v178, %v184
%v186 = call <5 x float> @llvm.arithmetic.fence.v5f32(<5 x float> %v185)
%v187 = fcmp olt <5 x float> %v186, <float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000>
%v188 = select <5 x i1> %v187, <5 x float> <float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000>, <5 x float> %v186
%v189 = fcmp ogt <5 x float> %v188, <float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000>
%v190 = select <5 x i1> %v189, <5 x float> <float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000>, <5 x float> %v188
%v191 = fmul contract <5 x float> %v190, %v190
%v192 = fmul contract <5 x float> %v191, <float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000>
%v193 = fadd contract <5 x float> %v192, <float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000>
%v194 = fmul contract <5 x float> %v193, %v191
%v195 = fadd contract <5 x float> %v194, <float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000>
%v196 = fmul contract <5 x float> %v195, %v191
%v197 = fadd contract <5 x float> %v196, <float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000>
%v198 = fmul contract <5 x float> %v197, %v191
%v199 = fadd contract <5 x float> %v198, <float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000>
%v200 = fmul contract <5 x float> %v199, %v191
%v201 = fadd contract <5 x float> %v200, <float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000>
%v202 = fmul contract <5 x float> %v190, %v201
%v203 = fmul contract <5 x float> %v191, <float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000>
%v204 = fadd contract <5 x float> %v203, <float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000>
%v205 = fmul contract <5 x float> %v204, %v191
%v206 = fadd contract <5 x float> %v205, <float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000>
%v207 = fmul contract <5 x float> %v206, %v191
%v208 = fadd contract <5 x float> %v207, <float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000>
%v209 = fmul contract <5 x float> %v208, %v191
%v210 = fadd contract <5 x float> %v209, <float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000>
%v211 = fmul contract <5 x float> %v210, %v191
%v212 = fadd contract <5 x float> %v211, <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>
%v213 = fdiv <5 x float> %v202, %v212
%v214 = fcmp olt <5 x float> %v213, <float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000>
%v215 = select <5 x i1> %v214, <5 x float> <float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000>, <5 x float> %v213
%v216 = fcmp ogt <5 x float> %v215, <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>
%v217 = select <5 x i1> %v216, <5 x float> <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>, <5 x float> %v215
%v218 = insertelement <5 x float> poison, float 0x3ff0000000000000, i32 0
%v219 = shufflevector <5 x float> %v218, <5 x float> %v218, <5 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0>
%v220 = fadd contract <5 x float> %v217, %v219
%v221 = fmul contract <5 x float> %v182, %v220
%v222 = call <5 x float> @llvm.arithmetic.fence.v5f32(<5 x float> %v221)
%v223 = mul i64 %v111, 101
%v224 = add i64 %v223, %v175
%v225 = getelementptr float, ptr %tensor3, i64 %v224
store <5 x float> %v222, ptr %v225, align 1
br label %v171
v171:
%v226 = icmp slt i64 %v38, 3
br i1 %v226, label %v227, label %v228
v227:
%v229 = mul i64 %v110, 32
%v230 = add i64 %v229, 16
%v231 = getelementptr float, ptr %v1, i64 %v230
%v232 = load <16 x float>, ptr %v231, align 1
%v233 = mul i64 %v38, 32
%v234 = add i64 %v233, 16
%v235 = getelementptr float, ptr %tensor2, i64 %v234
%v236 = load <16 x float>, ptr %v235, align 1
%v237 = fadd contract <16 x float> %v232, %v236
%v238 = insertelement <16 x float> poison, float 0x3fe0000000000000, i32 0
%v239 = shufflevector <16 x float> %v238, <16 x float> %v238, <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v240 = fmul contract <16 x float> %v237, %v239
%v241 = call <16 x float> @llvm.arithmetic.fence.v16f32(<16 x float> %v240)
%v242 = insertelement <16 x float> poison, float 0x3fe6a09e60000000, i32 0
%v243 = shufflevector <16 x float> %v242, <16 x float> %v242, <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v244 = fmul contract <16 x float> %v237, %v243
%v245 = call <16 x float> @llvm.arithmetic.fence.v16f32(<16 x float> %v244)
%v246 = fcmp olt <16 x float> %v245, <float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000>
%v247 = select <16 x i1> %v246, <16 x float> <float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000>, <16 x float> %v245
%v248 = fcmp ogt <16 x float> %v247, <float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000>
%v249 = select <16 x i1> %v248, <16 x float> <float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000>, <16 x float> %v247
%v250 = fmul contract <16 x float> %v249, %v249
%v251 = fmul contract <16 x float> %v250, <float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000>
%v252 = fadd contract <16 x float> %v251, <float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000>
%v253 = fmul contract <16 x float> %v252, %v250
%v254 = fadd contract <16 x float> %v253, <float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000>
%v255 = fmul contract <16 x float> %v254, %v250
%v256 = fadd contract <16 x float> %v255, <float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000>
%v257 = fmul contract <16 x float> %v256, %v250
%v258 = fadd contract <16 x float> %v257, <float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000>
%v259 = fmul contract <16 x float> %v258, %v250
%v260 = fadd contract <16 x float> %v259, <float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000>
%v261 = fmul contract <16 x float> %v249, %v260
%v262 = fmul contract <16 x float> %v250, <float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000>
%v263 = fadd contract <16 x float> %v262, <float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000>
%v264 = fmul contract <16 x float> %v263, %v250
%v265 = fadd contract <16 x float> %v264, <float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000>
%v266 = fmul contract <16 x float> %v265, %v250
%v267 = fadd contract <16 x float> %v266, <float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000>
%v268 = fmul contract <16 x float> %v267, %v250
%v269 = fadd contract <16 x float> %v268, <float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000>
%v270 = fmul contract <16 x float> %v269, %v250
%v271 = fadd contract <16 x float> %v270, <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>
%v272 = fdiv <16 x float> %v261, %v271
%v273 = fcmp olt <16 x float> %v272, <float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000>
%v274 = select <16 x i1> %v273, <16 x float> <float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000>, <16 x float> %v272
%v275 = fcmp ogt <16 x float> %v274, <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>
%v276 = select <16 x i1> %v275, <16 x float> <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>, <16 x float> %v274
%v277 = insertelement <16 x float> poison, float 0x3ff0000000000000, i32 0
%v278 = shufflevector <16 x float> %v277, <16 x float> %v277, <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v279 = fadd contract <16 x float> %v276, %v278
%v280 = fmul contract <16 x float> %v241, %v279
%v281 = call <16 x float> @llvm.arithmetic.fence.v16f32(<16 x float> %v280)
%v282 = mul i64 %v111, 101
%v283 = add i64 %v282, %v234
%v284 = getelementptr float, ptr %tensor3, i64 %v283
store <16 x float> %v281, ptr %v284, align 1
br label %v228
v228:
%v285 = add i64 %v110, 1
store i64 %v285, ptr %v105, align 1
%v286 = icmp slt i64 %v285, %v104
br i1 %v286, label %v109, label %v287, !llvm.loop !3
v287:
br label %v108
v108:
%v288 = add i64 %v41, 1
store i64 %v288, ptr %v39, align 1
%v289 = icmp slt i64 %v288, 2
br i1 %v289, label %v40, label %v290, !llvm.loop !4
v290:
%v291 = mul i64 %v38, 22528
%v292 = getelementptr i8, ptr %tensor1, i64 %v291
%v293 = getelementptr i8, ptr %v292, i64 37548
%v294 = getelementptr float, ptr %v1, i64 16
call void @llvm.x86.tilezero(i8 0)
call void @llvm.x86.tilezero(i8 1)
%v295 = getelementptr float, ptr %scratch, i64 11264
store i64 0, ptr %v296, align 1
br label %v297
v297:
%v298 = load i64, ptr %v296, align 1
%v299 = mul i64 %v298, 683
%v300 = getelementptr i8, ptr %v293, i64 %v299
call void @llvm.prefetch.p0(ptr %v300, i32 0, i32 2, i32 1)
%v301 = mul i64 %v298, 683
%v302 = add i64 %v301, 64
%v303 = getelementptr i8, ptr %v293, i64 %v302
call void @llvm.prefetch.p0(ptr %v303, i32 0, i32 2, i32 1)
%v304 = mul i64 %v298, 683
%v305 = add i64 %v304, 128
%v306 = getelementptr i8, ptr %v293, i64 %v305
call void @llvm.prefetch.p0(ptr %v306, i32 0, i32 2, i32 1)
%v307 = mul i64 %v298, 683
%v308 = add i64 %v307, 192
%v309 = getelementptr i8, ptr %v293, i64 %v308
call void @llvm.prefetch.p0(ptr %v309, i32 0, i32 2, i32 1)
%v310 = mul i64 %v298, 683
%v311 = add i64 %v310, 256
%v312 = getelementptr i8, ptr %v293, i64 %v311
call void @llvm.prefetch.p0(ptr %v312, i32 0, i32 2, i32 1)
%v313 = mul i64 %v298, 683
%v314 = add i64 %v313, 320
%v315 = getelementptr i8, ptr %v293, i64 %v314
call void @llvm.prefetch.p0(ptr %v315, i32 0, i32 2, i32 1)
%v316 = mul i64 %v298, 683
%v317 = add i64 %v316, 384
%v318 = getelementptr i8, ptr %v293, i64 %v317
call void @llvm.prefetch.p0(ptr %v318, i32 0, i32 2, i32 1)
%v319 = mul i64 %v298, 683
%v320 = add i64 %v319, 448
%v321 = getelementptr i8, ptr %v293, i64 %v320
call void @llvm.prefetch.p0(ptr %v321, i32 0, i32 2, i32 1)
%v322 = mul i64 %v298, 683
%v323 = add i64 %v322, 512
%v324 = getelementptr i8, ptr %v293, i64 %v323
call void @llvm.prefetch.p0(ptr %v324, i32 0, i32 2, i32 1)
%v325 = mul i64 %v298, 683
%v326 = add i64 %v325, 576
%v327 = getelementptr i8, ptr %v293, i64 %v326
call void @llvm.prefetch.p0(ptr %v327, i32 0, i32 2, i32 1)
%v328 = mul i64 %v298, 683
%v329 = add i64 %v328, 640
%v330 = getelementptr i8, ptr %v293, i64 %v329
call void @llvm.prefetch.p0(ptr %v330, i32 0, i32 2, i32 1)
%v331 = mul i64 %v298, 16
%v332 = mul i64 %v298, 16
%v333 = mul i64 %v332, 32
%v334 = mul i64 %v333, 4
%v335 = getelementptr i8, ptr %v292, i64 %v334
%v336 = getelementptr float, ptr %v295, i64 %v331
call void @llvm.x86.tileloadd64(i8 4, ptr %v336, i64 704)
call void @llvm.x86.tileloadd64(i8 6, ptr %v335, i64 128)
call void @llvm.x86.tdpbf16ps(i8 0, i8 4, i8 6)
%v337 = getelementptr i8, ptr %v335, i64 64
call void @llvm.x86.tileloadd64(i8 7, ptr %v337, i64 128)
call void @llvm.x86.tdpbf16ps(i8 1, i8 4, i8 7)
%v338 = add i64 %v298, 1
store i64 %v338, ptr %v296, align 1
%v339 = icmp slt i64 %v338, 11
br i1 %v339, label %v297, label %v340, !llvm.loop !5
v340:
call void @llvm.x86.tilestored64(i8 0, ptr %v1, i64 128)
call void @llvm.x86.tilestored64(i8 1, ptr %v294, i64 128)
store i64 0, ptr %v341, align 1
br label %v342
v342:
%v343 = load i64, ptr %v341, align 1
%v344 = add i64 %v343, 64
%v345 = icmp slt i64 %v38, 3
br i1 %v345, label %v346, label %v347
v346:
%v348 = mul i64 %v343, 32
%v349 = getelementptr float, ptr %v1, i64 %v348
%v350 = load <16 x float>, ptr %v349, align 1
%v351 = mul i64 %v38, 32
%v352 = getelementptr float, ptr %tensor2, i64 %v351
%v353 = load <16 x float>, ptr %v352, align 1
%v354 = fadd contract <16 x float> %v350, %v353
%v355 = insertelement <16 x float> poison, float 0x3fe0000000000000, i32 0
%v356 = shufflevector <16 x float> %v355, <16 x float> %v355, <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v357 = fmul contract <16 x float> %v354, %v356
%v358 = call <16 x float> @llvm.arithmetic.fence.v16f32(<16 x float> %v357)
%v359 = insertelement <16 x float> poison, float 0x3fe6a09e60000000, i32 0
%v360 = shufflevector <16 x float> %v359, <16 x float> %v359, <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v361 = fmul contract <16 x float> %v354, %v360
%v362 = call <16 x float> @llvm.arithmetic.fence.v16f32(<16 x float> %v361)
%v363 = fcmp olt <16 x float> %v362, <float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000>
%v364 = select <16 x i1> %v363, <16 x float> <float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000>, <16 x float> %v362
%v365 = fcmp ogt <16 x float> %v364, <float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000>
%v366 = select <16 x i1> %v365, <16 x float> <float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000>, <16 x float> %v364
%v367 = fmul contract <16 x float> %v366, %v366
%v368 = fmul contract <16 x float> %v367, <float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000>
%v369 = fadd contract <16 x float> %v368, <float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000>
%v370 = fmul contract <16 x float> %v369, %v367
%v371 = fadd contract <16 x float> %v370, <float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000>
%v372 = fmul contract <16 x float> %v371, %v367
%v373 = fadd contract <16 x float> %v372, <float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000>
%v374 = fmul contract <16 x float> %v373, %v367
%v375 = fadd contract <16 x float> %v374, <float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000>
%v376 = fmul contract <16 x float> %v375, %v367
%v377 = fadd contract <16 x float> %v376, <float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000>
%v378 = fmul contract <16 x float> %v366, %v377
%v379 = fmul contract <16 x float> %v367, <float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000>
%v380 = fadd contract <16 x float> %v379, <float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000>
%v381 = fmul contract <16 x float> %v380, %v367
%v382 = fadd contract <16 x float> %v381, <float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000>
%v383 = fmul contract <16 x float> %v382, %v367
%v384 = fadd contract <16 x float> %v383, <float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000>
%v385 = fmul contract <16 x float> %v384, %v367
%v386 = fadd contract <16 x float> %v385, <float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000>
%v387 = fmul contract <16 x float> %v386, %v367
%v388 = fadd contract <16 x float> %v387, <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>
%v389 = fdiv <16 x float> %v378, %v388
%v390 = fcmp olt <16 x float> %v389, <float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000>
%v391 = select <16 x i1> %v390, <16 x float> <float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000>, <16 x float> %v389
%v392 = fcmp ogt <16 x float> %v391, <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>
%v393 = select <16 x i1> %v392, <16 x float> <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>, <16 x float> %v391
%v394 = insertelement <16 x float> poison, float 0x3ff0000000000000, i32 0
%v395 = shufflevector <16 x float> %v394, <16 x float> %v394, <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v396 = fadd contract <16 x float> %v393, %v395
%v397 = fmul contract <16 x float> %v358, %v396
%v398 = call <16 x float> @llvm.arithmetic.fence.v16f32(<16 x float> %v397)
%v399 = mul i64 %v344, 101
%v400 = add i64 %v399, %v351
%v401 = getelementptr float, ptr %tensor3, i64 %v400
store <16 x float> %v398, ptr %v401, align 1
br label %v347
v347:
%v402 = icmp sge i64 %v38, 3
br i1 %v402, label %v403, label %v404
v403:
%v405 = mul i64 %v343, 32
%v406 = getelementptr float, ptr %v1, i64 %v405
%v407 = load <5 x float>, ptr %v406, align 1
%v408 = mul i64 %v38, 32
%v409 = getelementptr float, ptr %tensor2, i64 %v408
%v410 = load <5 x float>, ptr %v409, align 1
%v411 = fadd contract <5 x float> %v407, %v410
%v412 = insertelement <5 x float> poison, float 0x3fe0000000000000, i32 0
%v413 = shufflevector <5 x float> %v412, <5 x float> %v412, <5 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0>
%v414 = fmul contract <5 x float> %v411, %v413
%v415 = call <5 x float> @llvm.arithmetic.fence.v5f32(<5 x float> %v414)
%v416 = insertelement <5 x float> poison, float 0x3fe6a09e60000000, i32 0
%v417 = shufflevector <5 x float> %v416, <5 x float> %v416, <5 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0>
%v418 = fmul contract <5 x float> %v411, %v417
%v419 = call <5 x float> @llvm.arithmetic.fence.v5f32(<5 x float> %v418)
%v420 = fcmp olt <5 x float> %v419, <float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000>
%v421 = select <5 x i1> %v420, <5 x float> <float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000>, <5 x float> %v419
%v422 = fcmp ogt <5 x float> %v421, <float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000>
%v423 = select <5 x i1> %v422, <5 x float> <float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000>, <5 x float> %v421
%v424 = fmul contract <5 x float> %v423, %v423
%v425 = fmul contract <5 x float> %v424, <float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000>
%v426 = fadd contract <5 x float> %v425, <float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000>
%v427 = fmul contract <5 x float> %v426, %v424
%v428 = fadd contract <5 x float> %v427, <float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000>
%v429 = fmul contract <5 x float> %v428, %v424
%v430 = fadd contract <5 x float> %v429, <float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000>
%v431 = fmul contract <5 x float> %v430, %v424
%v432 = fadd contract <5 x float> %v431, <float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000>
%v433 = fmul contract <5 x float> %v432, %v424
%v434 = fadd contract <5 x float> %v433, <float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000>
%v435 = fmul contract <5 x float> %v423, %v434
%v436 = fmul contract <5 x float> %v424, <float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000>
%v437 = fadd contract <5 x float> %v436, <float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000>
%v438 = fmul contract <5 x float> %v437, %v424
%v439 = fadd contract <5 x float> %v438, <float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000>
%v440 = fmul contract <5 x float> %v439, %v424
%v441 = fadd contract <5 x float> %v440, <float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000>
%v442 = fmul contract <5 x float> %v441, %v424
%v443 = fadd contract <5 x float> %v442, <float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000>
%v444 = fmul contract <5 x float> %v443, %v424
%v445 = fadd contract <5 x float> %v444, <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>
%v446 = fdiv <5 x float> %v435, %v445
%v447 = fcmp olt <5 x float> %v446, <float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000>
%v448 = select <5 x i1> %v447, <5 x float> <float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000>, <5 x float> %v446
%v449 = fcmp ogt <5 x float> %v448, <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>
%v450 = select <5 x i1> %v449, <5 x float> <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>, <5 x float> %v448
%v451 = insertelement <5 x float> poison, float 0x3ff0000000000000, i32 0
%v452 = shufflevector <5 x float> %v451, <5 x float> %v451, <5 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0>
%v453 = fadd contract <5 x float> %v450, %v452
%v454 = fmul contract <5 x float> %v415, %v453
%v455 = call <5 x float> @llvm.arithmetic.fence.v5f32(<5 x float> %v454)
%v456 = mul i64 %v344, 101
%v457 = add i64 %v456, %v408
%v458 = getelementptr float, ptr %tensor3, i64 %v457
store <5 x float> %v455, ptr %v458, align 1
br label %v404
v404:
%v459 = icmp slt i64 %v38, 3
br i1 %v459, label %v460, label %v461
v460:
%v462 = mul i64 %v343, 32
%v463 = add i64 %v462, 16
%v464 = getelementptr float, ptr %v1, i64 %v463
%v465 = load <16 x float>, ptr %v464, align 1
%v466 = mul i64 %v38, 32
%v467 = add i64 %v466, 16
%v468 = getelementptr float, ptr %tensor2, i64 %v467
%v469 = load <16 x float>, ptr %v468, align 1
%v470 = fadd contract <16 x float> %v465, %v469
%v471 = insertelement <16 x float> poison, float 0x3fe0000000000000, i32 0
%v472 = shufflevector <16 x float> %v471, <16 x float> %v471, <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v473 = fmul contract <16 x float> %v470, %v472
%v474 = call <16 x float> @llvm.arithmetic.fence.v16f32(<16 x float> %v473)
%v475 = insertelement <16 x float> poison, float 0x3fe6a09e60000000, i32 0
%v476 = shufflevector <16 x float> %v475, <16 x float> %v475, <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v477 = fmul contract <16 x float> %v470, %v476
%v478 = call <16 x float> @llvm.arithmetic.fence.v16f32(<16 x float> %v477)
%v479 = fcmp olt <16 x float> %v478, <float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000>
%v480 = select <16 x i1> %v479, <16 x float> <float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000, float 0xc011000000000000>, <16 x float> %v478
%v481 = fcmp ogt <16 x float> %v480, <float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000>
%v482 = select <16 x i1> %v481, <16 x float> <float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000, float 0x4011000000000000>, <16 x float> %v480
%v483 = fmul contract <16 x float> %v482, %v482
%v484 = fmul contract <16 x float> %v483, <float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000, float 0x3ec0aa9640000000>
%v485 = fadd contract <16 x float> %v484, <float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000, float 0x3f32a63b20000000>
%v486 = fmul contract <16 x float> %v485, %v483
%v487 = fadd contract <16 x float> %v486, <float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000, float 0x3f6fcffae0000000>
%v488 = fmul contract <16 x float> %v487, %v483
%v489 = fadd contract <16 x float> %v488, <float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000, float 0x3fab3027c0000000>
%v490 = fmul contract <16 x float> %v489, %v483
%v491 = fadd contract <16 x float> %v490, <float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000, float 0x3fc8c61700000000>
%v492 = fmul contract <16 x float> %v491, %v483
%v493 = fadd contract <16 x float> %v492, <float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000, float 0x3ff20dd740000000>
%v494 = fmul contract <16 x float> %v482, %v493
%v495 = fmul contract <16 x float> %v483, <float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000, float 0x3f039e7500000000>
%v496 = fadd contract <16 x float> %v495, <float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000, float 0x3f536ca800000000>
%v497 = fmul contract <16 x float> %v496, %v483
%v498 = fadd contract <16 x float> %v497, <float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000, float 0x3f8f24fcc0000000>
%v499 = fmul contract <16 x float> %v498, %v483
%v500 = fadd contract <16 x float> %v499, <float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000, float 0x3fbd879500000000>
%v501 = fmul contract <16 x float> %v500, %v483
%v502 = fadd contract <16 x float> %v501, <float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000, float 0x3fe027cb00000000>
%v503 = fmul contract <16 x float> %v502, %v483
%v504 = fadd contract <16 x float> %v503, <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>
%v505 = fdiv <16 x float> %v494, %v504
%v506 = fcmp olt <16 x float> %v505, <float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000>
%v507 = select <16 x i1> %v506, <16 x float> <float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000, float 0xbff0000000000000>, <16 x float> %v505
%v508 = fcmp ogt <16 x float> %v507, <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>
%v509 = select <16 x i1> %v508, <16 x float> <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>, <16 x float> %v507
%v510 = insertelement <16 x float> poison, float 0x3ff0000000000000, i32 0
%v511 = shufflevector <16 x float> %v510, <16 x float> %v510, <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v512 = fadd contract <16 x float> %v509, %v511
%v513 = fmul contract <16 x float> %v474, %v512
%v514 = call <16 x float> @llvm.arithmetic.fence.v16f32(<16 x float> %v513)
%v515 = mul i64 %v344, 101
%v516 = add i64 %v515, %v467
%v517 = getelementptr float, ptr %tensor3, i64 %v516
store <16 x float> %v514, ptr %v517, align 1
br label %v461
v461:
%v518 = add i64 %v343, 1
store i64 %v518, ptr %v341, align 1
%v519 = icmp slt i64 %v518, 7
br i1 %v519, label %v342, label %v520, !llvm.loop !6
v520:
%v521 = add i64 %v38, 1
store i64 %v521, ptr %v36, align 1
%v522 = icmp slt i64 %v521, 4
br i1 %v522, label %v37, label %v523, !llvm.loop !7
v523:
call void @llvm.x86.tilerelease()
ret i32 0
}
@tiles = internal constant [64 x i8] [i8 1, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 64, i8 0, i8 64, i8 0, i8 64, i8 0, i8 64, i8 0, i8 64, i8 0, i8 64, i8 0, i8 64, i8 0, i8 64, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 16, i8 16, i8 16, i8 16, i8 16, i8 16, i8 16, i8 16, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0, i8 0], align 64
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
