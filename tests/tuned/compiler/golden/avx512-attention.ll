define i32 @attention(i64 %task, ptr noalias %scratch, ptr noalias %tensor0, ptr noalias %tensor1, ptr noalias %tensor2, ptr noalias %tensor3, ptr noalias %tensor4) nounwind {
%v11 = alloca [1 x i64], align 64
%v17 = alloca [1 x i64], align 64
%v35 = alloca [1 x i64], align 64
%v94 = alloca [1 x i64], align 64
%v97 = alloca [1 x i64], align 64
%v224 = alloca [1 x i64], align 64
%v230 = alloca [1 x i64], align 64
%v359 = alloca [16 x float], align 64
%v360 = alloca [16 x float], align 64
%v361 = alloca [1 x i64], align 64
%v369 = alloca [1 x i64], align 64
%v373 = alloca [1 x i64], align 64
%v383 = alloca [16 x float], align 64
%v384 = alloca [16 x float], align 64
%v386 = alloca [1 x i64], align 64
%v421 = alloca [1 x i64], align 64
%v496 = alloca [1 x i64], align 64
%v538 = alloca [1 x i64], align 64
%v549 = alloca [1 x i64], align 64
%v630 = alloca [1 x i64], align 64
%v642 = alloca [16 x float], align 64
%v644 = alloca [16 x float], align 64
%v646 = alloca [1 x i64], align 64
%v680 = alloca [16 x float], align 64
%v682 = alloca [1 x i64], align 64
%v803 = alloca [1 x i64], align 64
%v1 = getelementptr float, ptr %scratch, i64 1152
%v2 = getelementptr float, ptr %scratch, i64 2688
%v3 = getelementptr float, ptr %scratch, i64 2944
%v4 = getelementptr float, ptr %scratch, i64 3520
%v5 = getelementptr float, ptr %scratch, i64 4032
%v6 = add i64 %task, 1
%v7 = mul i64 %v6, 2
%v8 = udiv i64 %v7, 2
%v9 = mul i64 %task, 2
%v10 = udiv i64 %v9, 2
store i64 %v10, ptr %v11, align 1
%v12 = icmp slt i64 %v10, %v8
br i1 %v12, label %v13, label %v14
v13:
br label %v15
v15:
%v16 = load i64, ptr %v11, align 1
store i64 0, ptr %v17, align 1
br label %v18
v18:
%v19 = load i64, ptr %v17, align 1
%v20 = mul i64 %v19, 16
%v21 = getelementptr float, ptr %scratch, i64 %v20
%v22 = icmp slt i64 %v19, 70
%v23 = select i1 %v22, i64 %v19, i64 70
%v24 = mul i64 %v16, 1704
%v25 = mul i64 %v23, 24
%v26 = add i64 %v24, %v25
%v27 = getelementptr float, ptr %tensor1, i64 %v26
%v28 = load <24 x float>, ptr %v27, align 1
%v29 = fptrunc <24 x float> %v28 to <24 x bfloat>
%v30 = bitcast <24 x bfloat> %v29 to <24 x i16>
store <24 x i16> %v30, ptr %v21, align 1
%v31 = getelementptr i16, ptr %v21, i64 24
store <8 x i16> <i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0>, ptr %v31, align 1
%v32 = add i64 %v19, 1
store i64 %v32, ptr %v17, align 1
%v33 = icmp slt i64 %v32, 72
br i1 %v33, label %v18, label %v34, !llvm.loop !0
v34:
store i64 0, ptr %v35, align 1
br label %v36
v36:
%v37 = load i64, ptr %v35, align 1
%v38 = mul i64 %v37, 2
%v39 = icmp slt i64 %v38, 70
%v40 = select i1 %v39, i64 %v38, i64 70
%v41 = mul i64 %v37, 2
%v42 = add i64 %v41, 1
%v43 = icmp slt i64 %v42, 70
%v44 = select i1 %v43, i64 %v42, i64 70
%v45 = mul i64 %v16, 1420
%v46 = mul i64 %v40, 20
%v47 = add i64 %v45, %v46
%v48 = getelementptr float, ptr %tensor2, i64 %v47
%v49 = load <16 x float>, ptr %v48, align 1
%v50 = mul i64 %v16, 1420
%v51 = mul i64 %v44, 20
%v52 = add i64 %v50, %v51
%v53 = getelementptr float, ptr %tensor2, i64 %v52
%v54 = load <16 x float>, ptr %v53, align 1
%v55 = mul i64 %v37, 32
%v56 = getelementptr float, ptr %v5, i64 %v55
%v57 = shufflevector <16 x float> %v49, <16 x float> %v54, <32 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31>
%v58 = fptrunc <32 x float> %v57 to <32 x bfloat>
%v59 = bitcast <32 x bfloat> %v58 to <32 x i16>
%v60 = shufflevector <32 x i16> %v59, <32 x i16> %v59, <32 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23, i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v61 = bitcast <32 x i16> %v60 to <16 x float>
store <16 x float> %v61, ptr %v56, align 1
%v62 = mul i64 %v37, 2
%v63 = icmp slt i64 %v62, 70
%v64 = select i1 %v63, i64 %v62, i64 70
%v65 = mul i64 %v37, 2
%v66 = add i64 %v65, 1
%v67 = icmp slt i64 %v66, 70
%v68 = select i1 %v67, i64 %v66, i64 70
%v69 = mul i64 %v16, 1420
%v70 = mul i64 %v64, 20
%v71 = add i64 %v69, %v70
%v72 = add i64 %v71, 16
%v73 = getelementptr float, ptr %tensor2, i64 %v72
%v74 = load <4 x float>, ptr %v73, align 1
%v75 = mul i64 %v16, 1420
%v76 = mul i64 %v68, 20
%v77 = add i64 %v75, %v76
%v78 = add i64 %v77, 16
%v79 = getelementptr float, ptr %tensor2, i64 %v78
%v80 = load <4 x float>, ptr %v79, align 1
%v81 = mul i64 %v37, 32
%v82 = add i64 %v81, 16
%v83 = getelementptr float, ptr %v5, i64 %v82
%v84 = shufflevector <4 x float> %v74, <4 x float> %v74, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 3, i32 3, i32 3, i32 3, i32 3, i32 3, i32 3, i32 3, i32 3, i32 3, i32 3, i32 3>
%v85 = shufflevector <4 x float> %v80, <4 x float> %v80, <16 x i32> <i32 0, i32 1, i32 2, i32 3, i32 3, i32 3, i32 3, i32 3, i32 3, i32 3, i32 3, i32 3, i32 3, i32 3, i32 3, i32 3>
%v86 = shufflevector <16 x float> %v84, <16 x float> %v85, <32 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31>
%v87 = fptrunc <32 x float> %v86 to <32 x bfloat>
%v88 = bitcast <32 x bfloat> %v87 to <32 x i16>
%v89 = shufflevector <32 x i16> %v88, <32 x i16> %v88, <32 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23, i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v90 = bitcast <32 x i16> %v89 to <16 x float>
store <16 x float> %v90, ptr %v83, align 1
%v91 = add i64 %v37, 1
store i64 %v91, ptr %v35, align 1
%v92 = icmp slt i64 %v91, 48
br i1 %v92, label %v36, label %v93, !llvm.loop !1
v93:
store i64 0, ptr %v94, align 1
br label %v95
v95:
%v96 = load i64, ptr %v94, align 1
store i64 0, ptr %v97, align 1
br label %v98
v98:
%v99 = load i64, ptr %v97, align 1
%v100 = mul i64 %v96, 32
%v101 = add i64 %v100, %v99
%v102 = mul i64 %v101, 16
%v103 = getelementptr float, ptr %v5, i64 %v102
%v104 = load <16 x float>, ptr %v103, align 1
%v105 = getelementptr float, ptr %v103, i64 32
%v106 = load <16 x float>, ptr %v105, align 1
%v107 = getelementptr float, ptr %v103, i64 64
%v108 = load <16 x float>, ptr %v107, align 1
%v109 = getelementptr float, ptr %v103, i64 96
%v110 = load <16 x float>, ptr %v109, align 1
%v111 = getelementptr float, ptr %v103, i64 128
%v112 = load <16 x float>, ptr %v111, align 1
%v113 = getelementptr float, ptr %v103, i64 160
%v114 = load <16 x float>, ptr %v113, align 1
%v115 = getelementptr float, ptr %v103, i64 192
%v116 = load <16 x float>, ptr %v115, align 1
%v117 = getelementptr float, ptr %v103, i64 224
%v118 = load <16 x float>, ptr %v117, align 1
%v119 = getelementptr float, ptr %v103, i64 256
%v120 = load <16 x float>, ptr %v119, align 1
%v121 = getelementptr float, ptr %v103, i64 288
%v122 = load <16 x float>, ptr %v121, align 1
%v123 = getelementptr float, ptr %v103, i64 320
%v124 = load <16 x float>, ptr %v123, align 1
%v125 = getelementptr float, ptr %v103, i64 352
%v126 = load <16 x float>, ptr %v125, align 1
%v127 = getelementptr float, ptr %v103, i64 384
%v128 = load <16 x float>, ptr %v127, align 1
%v129 = getelementptr float, ptr %v103, i64 416
%v130 = load <16 x float>, ptr %v129, align 1
%v131 = getelementptr float, ptr %v103, i64 448
%v132 = load <16 x float>, ptr %v131, align 1
%v133 = getelementptr float, ptr %v103, i64 480
%v134 = load <16 x float>, ptr %v133, align 1
%v135 = shufflevector <16 x float> %v104, <16 x float> %v120, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v136 = shufflevector <16 x float> %v104, <16 x float> %v120, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v137 = shufflevector <16 x float> %v106, <16 x float> %v122, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v138 = shufflevector <16 x float> %v106, <16 x float> %v122, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v139 = shufflevector <16 x float> %v108, <16 x float> %v124, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v140 = shufflevector <16 x float> %v108, <16 x float> %v124, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v141 = shufflevector <16 x float> %v110, <16 x float> %v126, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v142 = shufflevector <16 x float> %v110, <16 x float> %v126, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v143 = shufflevector <16 x float> %v112, <16 x float> %v128, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v144 = shufflevector <16 x float> %v112, <16 x float> %v128, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v145 = shufflevector <16 x float> %v114, <16 x float> %v130, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v146 = shufflevector <16 x float> %v114, <16 x float> %v130, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v147 = shufflevector <16 x float> %v116, <16 x float> %v132, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v148 = shufflevector <16 x float> %v116, <16 x float> %v132, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v149 = shufflevector <16 x float> %v118, <16 x float> %v134, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v150 = shufflevector <16 x float> %v118, <16 x float> %v134, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v151 = shufflevector <16 x float> %v135, <16 x float> %v143, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v152 = shufflevector <16 x float> %v135, <16 x float> %v143, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v153 = shufflevector <16 x float> %v136, <16 x float> %v144, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v154 = shufflevector <16 x float> %v136, <16 x float> %v144, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v155 = shufflevector <16 x float> %v137, <16 x float> %v145, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v156 = shufflevector <16 x float> %v137, <16 x float> %v145, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v157 = shufflevector <16 x float> %v138, <16 x float> %v146, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v158 = shufflevector <16 x float> %v138, <16 x float> %v146, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v159 = shufflevector <16 x float> %v139, <16 x float> %v147, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v160 = shufflevector <16 x float> %v139, <16 x float> %v147, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v161 = shufflevector <16 x float> %v140, <16 x float> %v148, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v162 = shufflevector <16 x float> %v140, <16 x float> %v148, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v163 = shufflevector <16 x float> %v141, <16 x float> %v149, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v164 = shufflevector <16 x float> %v141, <16 x float> %v149, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v165 = shufflevector <16 x float> %v142, <16 x float> %v150, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v166 = shufflevector <16 x float> %v142, <16 x float> %v150, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v167 = shufflevector <16 x float> %v151, <16 x float> %v159, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v168 = shufflevector <16 x float> %v151, <16 x float> %v159, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v169 = shufflevector <16 x float> %v152, <16 x float> %v160, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v170 = shufflevector <16 x float> %v152, <16 x float> %v160, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v171 = shufflevector <16 x float> %v153, <16 x float> %v161, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v172 = shufflevector <16 x float> %v153, <16 x float> %v161, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v173 = shufflevector <16 x float> %v154, <16 x float> %v162, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v174 = shufflevector <16 x float> %v154, <16 x float> %v162, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v175 = shufflevector <16 x float> %v155, <16 x float> %v163, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v176 = shufflevector <16 x float> %v155, <16 x float> %v163, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v177 = shufflevector <16 x float> %v156, <16 x float> %v164, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v178 = shufflevector <16 x float> %v156, <16 x float> %v164, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v179 = shufflevector <16 x float> %v157, <16 x float> %v165, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v180 = shufflevector <16 x float> %v157, <16 x float> %v165, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v181 = shufflevector <16 x float> %v158, <16 x float> %v166, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v182 = shufflevector <16 x float> %v158, <16 x float> %v166, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v183 = shufflevector <16 x float> %v167, <16 x float> %v175, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v184 = shufflevector <16 x float> %v167, <16 x float> %v175, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v185 = shufflevector <16 x float> %v168, <16 x float> %v176, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v186 = shufflevector <16 x float> %v168, <16 x float> %v176, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v187 = shufflevector <16 x float> %v169, <16 x float> %v177, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v188 = shufflevector <16 x float> %v169, <16 x float> %v177, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v189 = shufflevector <16 x float> %v170, <16 x float> %v178, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v190 = shufflevector <16 x float> %v170, <16 x float> %v178, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v191 = shufflevector <16 x float> %v171, <16 x float> %v179, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v192 = shufflevector <16 x float> %v171, <16 x float> %v179, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v193 = shufflevector <16 x float> %v172, <16 x float> %v180, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v194 = shufflevector <16 x float> %v172, <16 x float> %v180, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v195 = shufflevector <16 x float> %v173, <16 x float> %v181, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v196 = shufflevector <16 x float> %v173, <16 x float> %v181, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v197 = shufflevector <16 x float> %v174, <16 x float> %v182, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v198 = shufflevector <16 x float> %v174, <16 x float> %v182, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v199 = mul i64 %v99, 48
%v200 = add i64 %v199, %v96
%v201 = mul i64 %v200, 16
%v202 = getelementptr float, ptr %v1, i64 %v201
store <16 x float> %v183, ptr %v202, align 1
%v203 = getelementptr float, ptr %v202, i64 48
store <16 x float> %v184, ptr %v203, align 1
%v204 = getelementptr float, ptr %v202, i64 96
store <16 x float> %v185, ptr %v204, align 1
%v205 = getelementptr float, ptr %v202, i64 144
store <16 x float> %v186, ptr %v205, align 1
%v206 = getelementptr float, ptr %v202, i64 192
store <16 x float> %v187, ptr %v206, align 1
%v207 = getelementptr float, ptr %v202, i64 240
store <16 x float> %v188, ptr %v207, align 1
%v208 = getelementptr float, ptr %v202, i64 288
store <16 x float> %v189, ptr %v208, align 1
%v209 = getelementptr float, ptr %v202, i64 336
store <16 x float> %v190, ptr %v209, align 1
%v210 = getelementptr float, ptr %v202, i64 384
store <16 x float> %v191, ptr %v210, align 1
%v211 = getelementptr float, ptr %v202, i64 432
store <16 x float> %v192, ptr %v211, align 1
%v212 = getelementptr float, ptr %v202, i64 480
store <16 x float> %v193, ptr %v212, align 1
%v213 = getelementptr float, ptr %v202, i64 528
store <16 x float> %v194, ptr %v213, align 1
%v214 = getelementptr float, ptr %v202, i64 576
store <16 x float> %v195, ptr %v214, align 1
%v215 = getelementptr float, ptr %v202, i64 624
store <16 x float> %v196, ptr %v215, align 1
%v216 = getelementptr float, ptr %v202, i64 672
store <16 x float> %v197, ptr %v216, align 1
%v217 = getelementptr float, ptr %v202, i64 720
store <16 x float> %v198, ptr %v217, align 1
%v218 = add i64 %v99, 1
store i64 %v218, ptr %v97, align 1
%v219 = icmp slt i64 %v218, 2
br i1 %v219, label %v98, label %v220, !llvm.loop !2
v220:
%v221 = add i64 %v96, 1
store i64 %v221, ptr %v94, align 1
%v222 = icmp slt i64 %v221, 3
br i1 %v222, label %v95, label %v223, !llvm.loop !3
v223:
store i64 0, ptr %v224, align 1
br label %v225
v225:
%v226 = load i64, ptr %v224, align 1
%v227 = mul i64 %v226, 16
%v228 = icmp slt i64 %v227, 21
%v229 = select i1 %v228, i64 %v227, i64 21
store i64 0, ptr %v230, align 1
br label %v231
v231:
%v232 = load i64, ptr %v230, align 1
%v233 = add i64 %v229, %v232
%v234 = mul i64 %v232, 16
%v235 = getelementptr float, ptr %v5, i64 %v234
%v236 = icmp slt i64 %v233, 36
%v237 = select i1 %v236, i64 %v233, i64 36
%v238 = mul i64 %v16, 888
%v239 = mul i64 %v237, 24
%v240 = add i64 %v238, %v239
%v241 = getelementptr float, ptr %tensor0, i64 %v240
%v242 = load <24 x float>, ptr %v241, align 1
%v243 = fptrunc <24 x float> %v242 to <24 x bfloat>
%v244 = bitcast <24 x bfloat> %v243 to <24 x i16>
store <24 x i16> %v244, ptr %v235, align 1
%v245 = getelementptr i16, ptr %v235, i64 24
store <8 x i16> <i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0, i16 0>, ptr %v245, align 1
%v246 = add i64 %v232, 1
store i64 %v246, ptr %v230, align 1
%v247 = icmp slt i64 %v246, 16
br i1 %v247, label %v231, label %v248, !llvm.loop !4
v248:
%v249 = load <16 x float>, ptr %v5, align 1
%v250 = getelementptr float, ptr %v5, i64 16
%v251 = load <16 x float>, ptr %v250, align 1
%v252 = getelementptr float, ptr %v5, i64 32
%v253 = load <16 x float>, ptr %v252, align 1
%v254 = getelementptr float, ptr %v5, i64 48
%v255 = load <16 x float>, ptr %v254, align 1
%v256 = getelementptr float, ptr %v5, i64 64
%v257 = load <16 x float>, ptr %v256, align 1
%v258 = getelementptr float, ptr %v5, i64 80
%v259 = load <16 x float>, ptr %v258, align 1
%v260 = getelementptr float, ptr %v5, i64 96
%v261 = load <16 x float>, ptr %v260, align 1
%v262 = getelementptr float, ptr %v5, i64 112
%v263 = load <16 x float>, ptr %v262, align 1
%v264 = getelementptr float, ptr %v5, i64 128
%v265 = load <16 x float>, ptr %v264, align 1
%v266 = getelementptr float, ptr %v5, i64 144
%v267 = load <16 x float>, ptr %v266, align 1
%v268 = getelementptr float, ptr %v5, i64 160
%v269 = load <16 x float>, ptr %v268, align 1
%v270 = getelementptr float, ptr %v5, i64 176
%v271 = load <16 x float>, ptr %v270, align 1
%v272 = getelementptr float, ptr %v5, i64 192
%v273 = load <16 x float>, ptr %v272, align 1
%v274 = getelementptr float, ptr %v5, i64 208
%v275 = load <16 x float>, ptr %v274, align 1
%v276 = getelementptr float, ptr %v5, i64 224
%v277 = load <16 x float>, ptr %v276, align 1
%v278 = getelementptr float, ptr %v5, i64 240
%v279 = load <16 x float>, ptr %v278, align 1
%v280 = shufflevector <16 x float> %v249, <16 x float> %v265, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v281 = shufflevector <16 x float> %v249, <16 x float> %v265, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v282 = shufflevector <16 x float> %v251, <16 x float> %v267, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v283 = shufflevector <16 x float> %v251, <16 x float> %v267, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v284 = shufflevector <16 x float> %v253, <16 x float> %v269, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v285 = shufflevector <16 x float> %v253, <16 x float> %v269, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v286 = shufflevector <16 x float> %v255, <16 x float> %v271, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v287 = shufflevector <16 x float> %v255, <16 x float> %v271, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v288 = shufflevector <16 x float> %v257, <16 x float> %v273, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v289 = shufflevector <16 x float> %v257, <16 x float> %v273, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v290 = shufflevector <16 x float> %v259, <16 x float> %v275, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v291 = shufflevector <16 x float> %v259, <16 x float> %v275, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v292 = shufflevector <16 x float> %v261, <16 x float> %v277, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v293 = shufflevector <16 x float> %v261, <16 x float> %v277, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v294 = shufflevector <16 x float> %v263, <16 x float> %v279, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v295 = shufflevector <16 x float> %v263, <16 x float> %v279, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v296 = shufflevector <16 x float> %v280, <16 x float> %v288, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v297 = shufflevector <16 x float> %v280, <16 x float> %v288, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v298 = shufflevector <16 x float> %v281, <16 x float> %v289, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v299 = shufflevector <16 x float> %v281, <16 x float> %v289, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v300 = shufflevector <16 x float> %v282, <16 x float> %v290, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v301 = shufflevector <16 x float> %v282, <16 x float> %v290, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v302 = shufflevector <16 x float> %v283, <16 x float> %v291, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v303 = shufflevector <16 x float> %v283, <16 x float> %v291, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v304 = shufflevector <16 x float> %v284, <16 x float> %v292, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v305 = shufflevector <16 x float> %v284, <16 x float> %v292, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v306 = shufflevector <16 x float> %v285, <16 x float> %v293, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v307 = shufflevector <16 x float> %v285, <16 x float> %v293, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v308 = shufflevector <16 x float> %v286, <16 x float> %v294, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v309 = shufflevector <16 x float> %v286, <16 x float> %v294, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v310 = shufflevector <16 x float> %v287, <16 x float> %v295, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v311 = shufflevector <16 x float> %v287, <16 x float> %v295, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v312 = shufflevector <16 x float> %v296, <16 x float> %v304, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v313 = shufflevector <16 x float> %v296, <16 x float> %v304, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v314 = shufflevector <16 x float> %v297, <16 x float> %v305, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v315 = shufflevector <16 x float> %v297, <16 x float> %v305, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v316 = shufflevector <16 x float> %v298, <16 x float> %v306, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v317 = shufflevector <16 x float> %v298, <16 x float> %v306, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v318 = shufflevector <16 x float> %v299, <16 x float> %v307, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v319 = shufflevector <16 x float> %v299, <16 x float> %v307, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v320 = shufflevector <16 x float> %v300, <16 x float> %v308, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v321 = shufflevector <16 x float> %v300, <16 x float> %v308, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v322 = shufflevector <16 x float> %v301, <16 x float> %v309, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v323 = shufflevector <16 x float> %v301, <16 x float> %v309, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v324 = shufflevector <16 x float> %v302, <16 x float> %v310, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v325 = shufflevector <16 x float> %v302, <16 x float> %v310, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v326 = shufflevector <16 x float> %v303, <16 x float> %v311, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v327 = shufflevector <16 x float> %v303, <16 x float> %v311, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v328 = shufflevector <16 x float> %v312, <16 x float> %v320, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v329 = shufflevector <16 x float> %v312, <16 x float> %v320, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v330 = shufflevector <16 x float> %v313, <16 x float> %v321, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v331 = shufflevector <16 x float> %v313, <16 x float> %v321, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v332 = shufflevector <16 x float> %v314, <16 x float> %v322, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v333 = shufflevector <16 x float> %v314, <16 x float> %v322, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v334 = shufflevector <16 x float> %v315, <16 x float> %v323, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v335 = shufflevector <16 x float> %v315, <16 x float> %v323, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v336 = shufflevector <16 x float> %v316, <16 x float> %v324, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v337 = shufflevector <16 x float> %v316, <16 x float> %v324, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v338 = shufflevector <16 x float> %v317, <16 x float> %v325, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v339 = shufflevector <16 x float> %v317, <16 x float> %v325, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v340 = shufflevector <16 x float> %v318, <16 x float> %v326, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v341 = shufflevector <16 x float> %v318, <16 x float> %v326, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v342 = shufflevector <16 x float> %v319, <16 x float> %v327, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v343 = shufflevector <16 x float> %v319, <16 x float> %v327, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
store <16 x float> %v328, ptr %v2, align 1
%v344 = getelementptr float, ptr %v2, i64 16
store <16 x float> %v329, ptr %v344, align 1
%v345 = getelementptr float, ptr %v2, i64 32
store <16 x float> %v330, ptr %v345, align 1
%v346 = getelementptr float, ptr %v2, i64 48
store <16 x float> %v331, ptr %v346, align 1
%v347 = getelementptr float, ptr %v2, i64 64
store <16 x float> %v332, ptr %v347, align 1
%v348 = getelementptr float, ptr %v2, i64 80
store <16 x float> %v333, ptr %v348, align 1
%v349 = getelementptr float, ptr %v2, i64 96
store <16 x float> %v334, ptr %v349, align 1
%v350 = getelementptr float, ptr %v2, i64 112
store <16 x float> %v335, ptr %v350, align 1
%v351 = getelementptr float, ptr %v2, i64 128
store <16 x float> %v336, ptr %v351, align 1
%v352 = getelementptr float, ptr %v2, i64 144
store <16 x float> %v337, ptr %v352, align 1
%v353 = getelementptr float, ptr %v2, i64 160
store <16 x float> %v338, ptr %v353, align 1
%v354 = getelementptr float, ptr %v2, i64 176
store <16 x float> %v339, ptr %v354, align 1
%v355 = getelementptr float, ptr %v2, i64 192
store <16 x float> %v340, ptr %v355, align 1
%v356 = getelementptr float, ptr %v2, i64 208
store <16 x float> %v341, ptr %v356, align 1
%v357 = getelementptr float, ptr %v2, i64 224
store <16 x float> %v342, ptr %v357, align 1
%v358 = getelementptr float, ptr %v2, i64 240
store <16 x float> %v343, ptr %v358, align 1
store <16 x float> <float 0xc7efffffe0000000, float 0xc7efffffe0000000, float 0xc7efffffe0000000, float 0xc7efffffe0000000, float 0xc7efffffe0000000, float 0xc7efffffe0000000, float 0xc7efffffe0000000, float 0xc7efffffe0000000, float 0xc7efffffe0000000, float 0xc7efffffe0000000, float 0xc7efffffe0000000, float 0xc7efffffe0000000, float 0xc7efffffe0000000, float 0xc7efffffe0000000, float 0xc7efffffe0000000, float 0xc7efffffe0000000>, ptr %v359, align 1
store <16 x float> <float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000>, ptr %v360, align 1
store i64 0, ptr %v361, align 1
br label %v362
v362:
%v363 = load i64, ptr %v361, align 1
%v364 = mul i64 %v363, 16
%v365 = getelementptr float, ptr %v4, i64 %v364
store <16 x float> <float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000>, ptr %v365, align 1
%v366 = add i64 %v363, 1
store i64 %v366, ptr %v361, align 1
%v367 = icmp slt i64 %v366, 32
br i1 %v367, label %v362, label %v368, !llvm.loop !5
v368:
store i64 0, ptr %v369, align 1
br label %v370
v370:
%v371 = load i64, ptr %v369, align 1
%v372 = mul i64 %v371, 36
store i64 0, ptr %v373, align 1
br label %v374
v374:
%v375 = load i64, ptr %v373, align 1
%v376 = mul i64 %v375, 2
%v377 = add i64 %v372, %v376
%v378 = mul i64 %v377, 16
%v379 = getelementptr float, ptr %scratch, i64 %v378
%v380 = mul i64 %v376, 16
%v381 = getelementptr float, ptr %v3, i64 %v380
%v382 = getelementptr float, ptr %v381, i64 16
store <16 x float> <float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000>, ptr %v383, align 1
store <16 x float> <float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000>, ptr %v384, align 1
%v385 = getelementptr float, ptr %v379, i64 16
store i64 0, ptr %v386, align 1
br label %v387
v387:
%v388 = load i64, ptr %v386, align 1
%v389 = mul i64 %v388, 16
%v390 = mul i64 %v389, 4
%v391 = getelementptr i8, ptr %v2, i64 %v390
%v392 = load <16 x i32>, ptr %v391, align 1
%v393 = getelementptr float, ptr %v379, i64 %v388
%v394 = load i32, ptr %v393, align 1
%v395 = insertelement <16 x i32> poison, i32 %v394, i32 0
%v396 = shufflevector <16 x i32> %v395, <16 x i32> %v395, <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v397 = load <16 x float>, ptr %v383, align 1
%v398 = bitcast <16 x i32> %v396 to <32 x bfloat>
%v399 = bitcast <16 x i32> %v392 to <32 x bfloat>
%v400 = call <16 x float> @llvm.x86.avx512bf16.dpbf16ps.512(<16 x float> %v397, <32 x bfloat> %v398, <32 x bfloat> %v399)
store <16 x float> %v400, ptr %v383, align 1
%v401 = getelementptr float, ptr %v385, i64 %v388
%v402 = load i32, ptr %v401, align 1
%v403 = insertelement <16 x i32> poison, i32 %v402, i32 0
%v404 = shufflevector <16 x i32> %v403, <16 x i32> %v403, <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v405 = load <16 x float>, ptr %v384, align 1
%v406 = bitcast <16 x i32> %v404 to <32 x bfloat>
%v407 = bitcast <16 x i32> %v392 to <32 x bfloat>
%v408 = call <16 x float> @llvm.x86.avx512bf16.dpbf16ps.512(<16 x float> %v405, <32 x bfloat> %v406, <32 x bfloat> %v407)
store <16 x float> %v408, ptr %v384, align 1
%v409 = add i64 %v388, 1
store i64 %v409, ptr %v386, align 1
%v410 = icmp slt i64 %v409, 12
br i1 %v410, label %v387, label %v411, !llvm.loop !6
v411:
%v412 = load <16 x float>, ptr %v383, align 1
store <16 x float> %v412, ptr %v381, align 1
%v413 = load <16 x float>, ptr %v384, align 1
store <16 x float> %v413, ptr %v382, align 1
%v414 = add i64 %v375, 1
store i64 %v414, ptr %v373, align 1
%v415 = icmp slt i64 %v414, 18
br i1 %v415, label %v374, label %v416, !llvm.loop !7
v416:
%v417 = load <16 x float>, ptr %v359, align 1
%v418 = sub i64 71, %v372
%v419 = icmp sgt i64 %v418, 36
%v420 = select i1 %v419, i64 36, i64 %v418
store i64 0, ptr %v421, align 1
%v422 = icmp sgt i64 %v420, 0
br i1 %v422, label %v423, label %v424
v423:
br label %v425
v425:
%v426 = load i64, ptr %v421, align 1
%v427 = mul i64 %v426, 16
%v428 = getelementptr float, ptr %v3, i64 %v427
%v429 = add i64 %v372, %v426
%v430 = load <16 x float>, ptr %v428, align 1
%v431 = mul i64 %v229, 71
%v432 = add i64 %v431, %v429
%v433 = getelementptr i8, ptr %tensor3, i64 %v432
%v434 = load i8, ptr %v433, align 1
%v435 = insertelement <16 x i8> poison, i8 %v434, i32 0
%v436 = getelementptr i8, ptr %v433, i64 71
%v437 = load i8, ptr %v436, align 1
%v438 = insertelement <16 x i8> %v435, i8 %v437, i32 1
%v439 = getelementptr i8, ptr %v433, i64 142
%v440 = load i8, ptr %v439, align 1
%v441 = insertelement <16 x i8> %v438, i8 %v440, i32 2
%v442 = getelementptr i8, ptr %v433, i64 213
%v443 = load i8, ptr %v442, align 1
%v444 = insertelement <16 x i8> %v441, i8 %v443, i32 3
%v445 = getelementptr i8, ptr %v433, i64 284
%v446 = load i8, ptr %v445, align 1
%v447 = insertelement <16 x i8> %v444, i8 %v446, i32 4
%v448 = getelementptr i8, ptr %v433, i64 355
%v449 = load i8, ptr %v448, align 1
%v450 = insertelement <16 x i8> %v447, i8 %v449, i32 5
%v451 = getelementptr i8, ptr %v433, i64 426
%v452 = load i8, ptr %v451, align 1
%v453 = insertelement <16 x i8> %v450, i8 %v452, i32 6
%v454 = getelementptr i8, ptr %v433, i64 497
%v455 = load i8, ptr %v454, align 1
%v456 = insertelement <16 x i8> %v453, i8 %v455, i32 7
%v457 = getelementptr i8, ptr %v433, i64 568
%v458 = load i8, ptr %v457, align 1
%v459 = insertelement <16 x i8> %v456, i8 %v458, i32 8
%v460 = getelementptr i8, ptr %v433, i64 639
%v461 = load i8, ptr %v460, align 1
%v462 = insertelement <16 x i8> %v459, i8 %v461, i32 9
%v463 = getelementptr i8, ptr %v433, i64 710
%v464 = load i8, ptr %v463, align 1
%v465 = insertelement <16 x i8> %v462, i8 %v464, i32 10
%v466 = getelementptr i8, ptr %v433, i64 781
%v467 = load i8, ptr %v466, align 1
%v468 = insertelement <16 x i8> %v465, i8 %v467, i32 11
%v469 = getelementptr i8, ptr %v433, i64 852
%v470 = load i8, ptr %v469, align 1
%v471 = insertelement <16 x i8> %v468, i8 %v470, i32 12
%v472 = getelementptr i8, ptr %v433, i64 923
%v473 = load i8, ptr %v472, align 1
%v474 = insertelement <16 x i8> %v471, i8 %v473, i32 13
%v475 = getelementptr i8, ptr %v433, i64 994
%v476 = load i8, ptr %v475, align 1
%v477 = insertelement <16 x i8> %v474, i8 %v476, i32 14
%v478 = getelementptr i8, ptr %v433, i64 1065
%v479 = load i8, ptr %v478, align 1
%v480 = insertelement <16 x i8> %v477, i8 %v479, i32 15
%v481 = uitofp <16 x i8> %v480 to <16 x float>
%v482 = insertelement <16 x float> poison, float 0x3fca20bd80000000, i32 0
%v483 = shufflevector <16 x float> %v482, <16 x float> %v482, <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v484 = fmul contract <16 x float> %v430, %v483
%v485 = call <16 x float> @llvm.arithmetic.fence.v16f32(<16 x float> %v484)
%v486 = fcmp une <16 x float> %v481, <float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000>
%v487 = insertelement <16 x float> poison, float 0xfff0000000000000, i32 0
%v488 = shufflevector <16 x float> %v487, <16 x float> %v487, <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v489 = select <16 x i1> %v486, <16 x float> %v485, <16 x float> %v488
store <16 x float> %v489, ptr %v428, align 1
%v490 = load <16 x float>, ptr %v359, align 1
%v491 = fcmp olt <16 x float> %v490, %v489
%v492 = select <16 x i1> %v491, <16 x float> %v489, <16 x float> %v490
store <16 x float> %v492, ptr %v359, align 1
%v493 = add i64 %v426, 1
store i64 %v493, ptr %v421, align 1
%v494 = icmp slt i64 %v493, %v420
br i1 %v494, label %v425, label %v495, !llvm.loop !8
v495:
br label %v424
v424:
store i64 %v420, ptr %v496, align 1
%v497 = icmp slt i64 %v420, 36
br i1 %v497, label %v498, label %v499
v498:
br label %v500
v500:
%v501 = load i64, ptr %v496, align 1
%v502 = mul i64 %v501, 16
%v503 = getelementptr float, ptr %v3, i64 %v502
store <16 x float> <float 0xfff0000000000000, float 0xfff0000000000000, float 0xfff0000000000000, float 0xfff0000000000000, float 0xfff0000000000000, float 0xfff0000000000000, float 0xfff0000000000000, float 0xfff0000000000000, float 0xfff0000000000000, float 0xfff0000000000000, float 0xfff0000000000000, float 0xfff0000000000000, float 0xfff0000000000000, float 0xfff0000000000000, float 0xfff0000000000000, float 0xfff0000000000000>, ptr %v503, align 1
%v504 = add i64 %v501, 1
store i64 %v504, ptr %v496, align 1
%v505 = icmp slt i64 %v504, 36
br i1 %v505, label %v500, label %v506, !llvm.loop !9
v506:
br label %v499
v499:
%v507 = load <16 x float>, ptr %v359, align 1
%v508 = fsub contract <16 x float> %v417, %v507
%v509 = fcmp olt <16 x float> %v508, <float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000>
%v510 = fcmp olt <16 x float> %v508, <float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000>
%v511 = select <16 x i1> %v510, <16 x float> <float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000>, <16 x float> %v508
%v512 = fmul contract <16 x float> %v511, <float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000>
%v513 = fadd contract <16 x float> %v512, <float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000>
%v514 = fsub contract <16 x float> %v513, <float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000>
%v515 = fmul contract <16 x float> %v514, <float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000>
%v516 = fsub contract <16 x float> %v511, %v515
%v517 = fmul contract <16 x float> %v514, <float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000>
%v518 = fsub contract <16 x float> %v516, %v517
%v519 = fmul contract <16 x float> %v518, <float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000>
%v520 = fadd contract <16 x float> %v519, <float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000>
%v521 = fmul contract <16 x float> %v520, %v518
%v522 = fadd contract <16 x float> %v521, <float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000>
%v523 = fmul contract <16 x float> %v522, %v518
%v524 = fadd contract <16 x float> %v523, <float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000>
%v525 = fmul contract <16 x float> %v524, %v518
%v526 = fadd contract <16 x float> %v525, <float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000>
%v527 = fmul contract <16 x float> %v526, %v518
%v528 = fadd contract <16 x float> %v527, <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>
%v529 = fmul contract <16 x float> %v528, %v518
%v530 = fadd contract <16 x float> %v529, <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>
%v531 = bitcast <16 x float> %v513 to <16 x i32>
%v532 = shl <16 x i32> %v531, <i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23>
%v533 = bitcast <16 x i32> %v532 to <16 x float>
%v534 = fmul contract <16 x float> %v530, %v533
%v535 = select <16 x i1> %v509, <16 x float> <float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000>, <16 x float> %v534
%v536 = load <16 x float>, ptr %v360, align 1
%v537 = fmul contract <16 x float> %v536, %v535
store <16 x float> %v537, ptr %v360, align 1
store i64 0, ptr %v538, align 1
br label %v539
v539:
%v540 = load i64, ptr %v538, align 1
%v541 = mul i64 %v540, 16
%v542 = getelementptr float, ptr %v4, i64 %v541
%v543 = load <16 x float>, ptr %v542, align 1
%v544 = fmul contract <16 x float> %v543, %v535
store <16 x float> %v544, ptr %v542, align 1
%v545 = add i64 %v540, 1
store i64 %v545, ptr %v538, align 1
%v546 = icmp slt i64 %v545, 20
br i1 %v546, label %v539, label %v547, !llvm.loop !10
v547:
%v548 = load <16 x float>, ptr %v359, align 1
store i64 0, ptr %v549, align 1
br label %v550
v550:
%v551 = load i64, ptr %v549, align 1
%v552 = mul i64 %v551, 2
%v553 = mul i64 %v552, 16
%v554 = getelementptr float, ptr %v3, i64 %v553
%v555 = load <16 x float>, ptr %v554, align 1
%v556 = mul i64 %v551, 2
%v557 = add i64 %v556, 1
%v558 = mul i64 %v557, 16
%v559 = getelementptr float, ptr %v3, i64 %v558
%v560 = load <16 x float>, ptr %v559, align 1
%v561 = fsub contract <16 x float> %v555, %v548
%v562 = fcmp olt <16 x float> %v561, <float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000>
%v563 = fcmp olt <16 x float> %v561, <float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000>
%v564 = select <16 x i1> %v563, <16 x float> <float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000>, <16 x float> %v561
%v565 = fmul contract <16 x float> %v564, <float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000>
%v566 = fadd contract <16 x float> %v565, <float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000>
%v567 = fsub contract <16 x float> %v566, <float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000>
%v568 = fmul contract <16 x float> %v567, <float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000>
%v569 = fsub contract <16 x float> %v564, %v568
%v570 = fmul contract <16 x float> %v567, <float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000>
%v571 = fsub contract <16 x float> %v569, %v570
%v572 = fmul contract <16 x float> %v571, <float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000>
%v573 = fadd contract <16 x float> %v572, <float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000>
%v574 = fmul contract <16 x float> %v573, %v571
%v575 = fadd contract <16 x float> %v574, <float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000>
%v576 = fmul contract <16 x float> %v575, %v571
%v577 = fadd contract <16 x float> %v576, <float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000>
%v578 = fmul contract <16 x float> %v577, %v571
%v579 = fadd contract <16 x float> %v578, <float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000>
%v580 = fmul contract <16 x float> %v579, %v571
%v581 = fadd contract <16 x float> %v580, <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>
%v582 = fmul contract <16 x float> %v581, %v571
%v583 = fadd contract <16 x float> %v582, <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>
%v584 = bitcast <16 x float> %v566 to <16 x i32>
%v585 = shl <16 x i32> %v584, <i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23>
%v586 = bitcast <16 x i32> %v585 to <16 x float>
%v587 = fmul contract <16 x float> %v583, %v586
%v588 = select <16 x i1> %v562, <16 x float> <float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000>, <16 x float> %v587
%v589 = fsub contract <16 x float> %v560, %v548
%v590 = fcmp olt <16 x float> %v589, <float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000>
%v591 = fcmp olt <16 x float> %v589, <float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000>
%v592 = select <16 x i1> %v591, <16 x float> <float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000, float 0xc04e000000000000>, <16 x float> %v589
%v593 = fmul contract <16 x float> %v592, <float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000, float 0x3ff7154760000000>
%v594 = fadd contract <16 x float> %v593, <float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000>
%v595 = fsub contract <16 x float> %v594, <float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000, float 0x4168000fe0000000>
%v596 = fmul contract <16 x float> %v595, <float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000, float 0x3fe6300000000000>
%v597 = fsub contract <16 x float> %v592, %v596
%v598 = fmul contract <16 x float> %v595, <float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000, float 0xbf2bd01060000000>
%v599 = fsub contract <16 x float> %v597, %v598
%v600 = fmul contract <16 x float> %v599, <float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000, float 0x3f56c16c20000000>
%v601 = fadd contract <16 x float> %v600, <float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000, float 0x3f81111120000000>
%v602 = fmul contract <16 x float> %v601, %v599
%v603 = fadd contract <16 x float> %v602, <float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000, float 0x3fa5555560000000>
%v604 = fmul contract <16 x float> %v603, %v599
%v605 = fadd contract <16 x float> %v604, <float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000, float 0x3fc5555560000000>
%v606 = fmul contract <16 x float> %v605, %v599
%v607 = fadd contract <16 x float> %v606, <float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000, float 0x3fe0000000000000>
%v608 = fmul contract <16 x float> %v607, %v599
%v609 = fadd contract <16 x float> %v608, <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>
%v610 = fmul contract <16 x float> %v609, %v599
%v611 = fadd contract <16 x float> %v610, <float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000, float 0x3ff0000000000000>
%v612 = bitcast <16 x float> %v594 to <16 x i32>
%v613 = shl <16 x i32> %v612, <i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23, i32 23>
%v614 = bitcast <16 x i32> %v613 to <16 x float>
%v615 = fmul contract <16 x float> %v611, %v614
%v616 = select <16 x i1> %v590, <16 x float> <float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000>, <16 x float> %v615
%v617 = load <16 x float>, ptr %v360, align 1
%v618 = fadd contract <16 x float> %v588, %v616
%v619 = fadd contract <16 x float> %v617, %v618
store <16 x float> %v619, ptr %v360, align 1
%v620 = mul i64 %v551, 16
%v621 = getelementptr float, ptr %v3, i64 %v620
%v622 = shufflevector <16 x float> %v588, <16 x float> %v616, <32 x i32> <i32 0, i32 1, i32 2, i32 3, i32 4, i32 5, i32 6, i32 7, i32 8, i32 9, i32 10, i32 11, i32 12, i32 13, i32 14, i32 15, i32 16, i32 17, i32 18, i32 19, i32 20, i32 21, i32 22, i32 23, i32 24, i32 25, i32 26, i32 27, i32 28, i32 29, i32 30, i32 31>
%v623 = fptrunc <32 x float> %v622 to <32 x bfloat>
%v624 = bitcast <32 x bfloat> %v623 to <32 x i16>
%v625 = shufflevector <32 x i16> %v624, <32 x i16> %v624, <32 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23, i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v626 = bitcast <32 x i16> %v625 to <16 x float>
store <16 x float> %v626, ptr %v621, align 1
%v627 = add i64 %v551, 1
store i64 %v627, ptr %v549, align 1
%v628 = icmp slt i64 %v627, 18
br i1 %v628, label %v550, label %v629, !llvm.loop !11
v629:
store i64 0, ptr %v630, align 1
br label %v631
v631:
%v632 = load i64, ptr %v630, align 1
%v633 = mul i64 %v632, 2
%v634 = mul i64 %v633, 48
%v635 = udiv i64 %v372, 2
%v636 = add i64 %v634, %v635
%v637 = getelementptr float, ptr %v1, i64 %v636
%v638 = mul i64 %v633, 16
%v639 = getelementptr float, ptr %v4, i64 %v638
%v640 = getelementptr float, ptr %v639, i64 16
%v641 = load <16 x float>, ptr %v639, align 1
store <16 x float> %v641, ptr %v642, align 1
%v643 = load <16 x float>, ptr %v640, align 1
store <16 x float> %v643, ptr %v644, align 1
%v645 = getelementptr float, ptr %v637, i64 48
store i64 0, ptr %v646, align 1
br label %v647
v647:
%v648 = load i64, ptr %v646, align 1
%v649 = mul i64 %v648, 16
%v650 = mul i64 %v649, 4
%v651 = getelementptr i8, ptr %v3, i64 %v650
%v652 = load <16 x i32>, ptr %v651, align 1
%v653 = getelementptr float, ptr %v637, i64 %v648
%v654 = load i32, ptr %v653, align 1
%v655 = insertelement <16 x i32> poison, i32 %v654, i32 0
%v656 = shufflevector <16 x i32> %v655, <16 x i32> %v655, <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v657 = load <16 x float>, ptr %v642, align 1
%v658 = bitcast <16 x i32> %v656 to <32 x bfloat>
%v659 = bitcast <16 x i32> %v652 to <32 x bfloat>
%v660 = call <16 x float> @llvm.x86.avx512bf16.dpbf16ps.512(<16 x float> %v657, <32 x bfloat> %v658, <32 x bfloat> %v659)
store <16 x float> %v660, ptr %v642, align 1
%v661 = getelementptr float, ptr %v645, i64 %v648
%v662 = load i32, ptr %v661, align 1
%v663 = insertelement <16 x i32> poison, i32 %v662, i32 0
%v664 = shufflevector <16 x i32> %v663, <16 x i32> %v663, <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v665 = load <16 x float>, ptr %v644, align 1
%v666 = bitcast <16 x i32> %v664 to <32 x bfloat>
%v667 = bitcast <16 x i32> %v652 to <32 x bfloat>
%v668 = call <16 x float> @llvm.x86.avx512bf16.dpbf16ps.512(<16 x float> %v665, <32 x bfloat> %v666, <32 x bfloat> %v667)
store <16 x float> %v668, ptr %v644, align 1
%v669 = add i64 %v648, 1
store i64 %v669, ptr %v646, align 1
%v670 = icmp slt i64 %v669, 18
br i1 %v670, label %v647, label %v671, !llvm.loop !12
v671:
%v672 = load <16 x float>, ptr %v642, align 1
store <16 x float> %v672, ptr %v639, align 1
%v673 = load <16 x float>, ptr %v644, align 1
store <16 x float> %v673, ptr %v640, align 1
%v674 = add i64 %v632, 1
store i64 %v674, ptr %v630, align 1
%v675 = icmp slt i64 %v674, 10
br i1 %v675, label %v631, label %v676, !llvm.loop !13
v676:
%v677 = add i64 %v371, 1
store i64 %v677, ptr %v369, align 1
%v678 = icmp slt i64 %v677, 2
br i1 %v678, label %v370, label %v679, !llvm.loop !14
v679:
%v681 = load <16 x float>, ptr %v360, align 1
store <16 x float> %v681, ptr %v680, align 1
store i64 0, ptr %v682, align 1
br label %v683
v683:
%v684 = load i64, ptr %v682, align 1
%v685 = mul i64 %v684, 16
%v686 = mul i64 %v685, 16
%v687 = getelementptr float, ptr %v4, i64 %v686
%v688 = load <16 x float>, ptr %v687, align 1
%v689 = getelementptr float, ptr %v687, i64 16
%v690 = load <16 x float>, ptr %v689, align 1
%v691 = getelementptr float, ptr %v687, i64 32
%v692 = load <16 x float>, ptr %v691, align 1
%v693 = getelementptr float, ptr %v687, i64 48
%v694 = load <16 x float>, ptr %v693, align 1
%v695 = getelementptr float, ptr %v687, i64 64
%v696 = load <16 x float>, ptr %v695, align 1
%v697 = getelementptr float, ptr %v687, i64 80
%v698 = load <16 x float>, ptr %v697, align 1
%v699 = getelementptr float, ptr %v687, i64 96
%v700 = load <16 x float>, ptr %v699, align 1
%v701 = getelementptr float, ptr %v687, i64 112
%v702 = load <16 x float>, ptr %v701, align 1
%v703 = getelementptr float, ptr %v687, i64 128
%v704 = load <16 x float>, ptr %v703, align 1
%v705 = getelementptr float, ptr %v687, i64 144
%v706 = load <16 x float>, ptr %v705, align 1
%v707 = getelementptr float, ptr %v687, i64 160
%v708 = load <16 x float>, ptr %v707, align 1
%v709 = getelementptr float, ptr %v687, i64 176
%v710 = load <16 x float>, ptr %v709, align 1
%v711 = getelementptr float, ptr %v687, i64 192
%v712 = load <16 x float>, ptr %v711, align 1
%v713 = getelementptr float, ptr %v687, i64 208
%v714 = load <16 x float>, ptr %v713, align 1
%v715 = getelementptr float, ptr %v687, i64 224
%v716 = load <16 x float>, ptr %v715, align 1
%v717 = getelementptr float, ptr %v687, i64 240
%v718 = load <16 x float>, ptr %v717, align 1
%v719 = shufflevector <16 x float> %v688, <16 x float> %v704, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v720 = shufflevector <16 x float> %v688, <16 x float> %v704, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v721 = shufflevector <16 x float> %v690, <16 x float> %v706, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v722 = shufflevector <16 x float> %v690, <16 x float> %v706, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v723 = shufflevector <16 x float> %v692, <16 x float> %v708, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v724 = shufflevector <16 x float> %v692, <16 x float> %v708, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v725 = shufflevector <16 x float> %v694, <16 x float> %v710, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v726 = shufflevector <16 x float> %v694, <16 x float> %v710, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v727 = shufflevector <16 x float> %v696, <16 x float> %v712, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v728 = shufflevector <16 x float> %v696, <16 x float> %v712, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v729 = shufflevector <16 x float> %v698, <16 x float> %v714, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v730 = shufflevector <16 x float> %v698, <16 x float> %v714, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v731 = shufflevector <16 x float> %v700, <16 x float> %v716, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v732 = shufflevector <16 x float> %v700, <16 x float> %v716, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v733 = shufflevector <16 x float> %v702, <16 x float> %v718, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v734 = shufflevector <16 x float> %v702, <16 x float> %v718, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v735 = shufflevector <16 x float> %v719, <16 x float> %v727, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v736 = shufflevector <16 x float> %v719, <16 x float> %v727, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v737 = shufflevector <16 x float> %v720, <16 x float> %v728, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v738 = shufflevector <16 x float> %v720, <16 x float> %v728, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v739 = shufflevector <16 x float> %v721, <16 x float> %v729, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v740 = shufflevector <16 x float> %v721, <16 x float> %v729, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v741 = shufflevector <16 x float> %v722, <16 x float> %v730, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v742 = shufflevector <16 x float> %v722, <16 x float> %v730, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v743 = shufflevector <16 x float> %v723, <16 x float> %v731, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v744 = shufflevector <16 x float> %v723, <16 x float> %v731, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v745 = shufflevector <16 x float> %v724, <16 x float> %v732, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v746 = shufflevector <16 x float> %v724, <16 x float> %v732, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v747 = shufflevector <16 x float> %v725, <16 x float> %v733, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v748 = shufflevector <16 x float> %v725, <16 x float> %v733, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v749 = shufflevector <16 x float> %v726, <16 x float> %v734, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v750 = shufflevector <16 x float> %v726, <16 x float> %v734, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v751 = shufflevector <16 x float> %v735, <16 x float> %v743, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v752 = shufflevector <16 x float> %v735, <16 x float> %v743, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v753 = shufflevector <16 x float> %v736, <16 x float> %v744, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v754 = shufflevector <16 x float> %v736, <16 x float> %v744, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v755 = shufflevector <16 x float> %v737, <16 x float> %v745, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v756 = shufflevector <16 x float> %v737, <16 x float> %v745, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v757 = shufflevector <16 x float> %v738, <16 x float> %v746, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v758 = shufflevector <16 x float> %v738, <16 x float> %v746, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v759 = shufflevector <16 x float> %v739, <16 x float> %v747, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v760 = shufflevector <16 x float> %v739, <16 x float> %v747, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v761 = shufflevector <16 x float> %v740, <16 x float> %v748, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v762 = shufflevector <16 x float> %v740, <16 x float> %v748, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v763 = shufflevector <16 x float> %v741, <16 x float> %v749, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v764 = shufflevector <16 x float> %v741, <16 x float> %v749, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v765 = shufflevector <16 x float> %v742, <16 x float> %v750, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v766 = shufflevector <16 x float> %v742, <16 x float> %v750, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v767 = shufflevector <16 x float> %v751, <16 x float> %v759, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v768 = shufflevector <16 x float> %v751, <16 x float> %v759, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v769 = shufflevector <16 x float> %v752, <16 x float> %v760, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v770 = shufflevector <16 x float> %v752, <16 x float> %v760, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v771 = shufflevector <16 x float> %v753, <16 x float> %v761, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v772 = shufflevector <16 x float> %v753, <16 x float> %v761, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v773 = shufflevector <16 x float> %v754, <16 x float> %v762, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v774 = shufflevector <16 x float> %v754, <16 x float> %v762, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v775 = shufflevector <16 x float> %v755, <16 x float> %v763, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v776 = shufflevector <16 x float> %v755, <16 x float> %v763, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v777 = shufflevector <16 x float> %v756, <16 x float> %v764, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v778 = shufflevector <16 x float> %v756, <16 x float> %v764, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v779 = shufflevector <16 x float> %v757, <16 x float> %v765, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v780 = shufflevector <16 x float> %v757, <16 x float> %v765, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v781 = shufflevector <16 x float> %v758, <16 x float> %v766, <16 x i32> <i32 0, i32 16, i32 1, i32 17, i32 2, i32 18, i32 3, i32 19, i32 4, i32 20, i32 5, i32 21, i32 6, i32 22, i32 7, i32 23>
%v782 = shufflevector <16 x float> %v758, <16 x float> %v766, <16 x i32> <i32 8, i32 24, i32 9, i32 25, i32 10, i32 26, i32 11, i32 27, i32 12, i32 28, i32 13, i32 29, i32 14, i32 30, i32 15, i32 31>
%v783 = mul i64 %v684, 16
%v784 = getelementptr float, ptr %v5, i64 %v783
store <16 x float> %v767, ptr %v784, align 1
%v785 = getelementptr float, ptr %v784, i64 32
store <16 x float> %v768, ptr %v785, align 1
%v786 = getelementptr float, ptr %v784, i64 64
store <16 x float> %v769, ptr %v786, align 1
%v787 = getelementptr float, ptr %v784, i64 96
store <16 x float> %v770, ptr %v787, align 1
%v788 = getelementptr float, ptr %v784, i64 128
store <16 x float> %v771, ptr %v788, align 1
%v789 = getelementptr float, ptr %v784, i64 160
store <16 x float> %v772, ptr %v789, align 1
%v790 = getelementptr float, ptr %v784, i64 192
store <16 x float> %v773, ptr %v790, align 1
%v791 = getelementptr float, ptr %v784, i64 224
store <16 x float> %v774, ptr %v791, align 1
%v792 = getelementptr float, ptr %v784, i64 256
store <16 x float> %v775, ptr %v792, align 1
%v793 = getelementptr float, ptr %v784, i64 288
store <16 x float> %v776, ptr %v793, align 1
%v794 = getelementptr float, ptr %v784, i64 320
store <16 x float> %v777, ptr %v794, align 1
%v795 = getelementptr float, ptr %v784, i64 352
store <16 x float> %v778, ptr %v795, align 1
%v796 = getelementptr float, ptr %v784, i64 384
store <16 x float> %v779, ptr %v796, align 1
%v797 = getelementptr float, ptr %v784, i64 416
store <16 x float> %v780, ptr %v797, align 1
%v798 = getelementptr float, ptr %v784, i64 448
store <16 x float> %v781, ptr %v798, align 1
%v799 = getelementptr float, ptr %v784, i64 480
store <16 x float> %v782, ptr %v799, align 1
%v800 = add i64 %v684, 1
store i64 %v800, ptr %v682, align 1
%v801 = icmp slt i64 %v800, 2
br i1 %v801, label %v683, label %v802, !llvm.loop !15
v802:
store i64 0, ptr %v803, align 1
br label %v804
v804:
%v805 = load i64, ptr %v803, align 1
%v806 = getelementptr float, ptr %v680, i64 %v805
%v807 = load float, ptr %v806, align 1
%v808 = mul i64 %v805, 32
%v809 = getelementptr float, ptr %v5, i64 %v808
%v810 = load <16 x float>, ptr %v809, align 1
%v811 = fdiv float 0x3ff0000000000000, %v807
%v812 = insertelement <16 x float> poison, float %v811, i32 0
%v813 = shufflevector <16 x float> %v812, <16 x float> %v812, <16 x i32> <i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0, i32 0>
%v814 = fmul contract <16 x float> %v810, %v813
%v815 = fcmp ogt float %v807, 0x0000000000000000
%v816 = select i1 %v815, <16 x float> %v814, <16 x float> <float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000>
%v817 = add i64 %v229, %v805
%v818 = mul i64 %v16, 20
%v819 = mul i64 %v817, 40
%v820 = add i64 %v818, %v819
%v821 = getelementptr float, ptr %tensor4, i64 %v820
store <16 x float> %v816, ptr %v821, align 1
%v822 = mul i64 %v805, 32
%v823 = add i64 %v822, 16
%v824 = getelementptr float, ptr %v5, i64 %v823
%v825 = load <4 x float>, ptr %v824, align 1
%v826 = fdiv float 0x3ff0000000000000, %v807
%v827 = insertelement <4 x float> poison, float %v826, i32 0
%v828 = shufflevector <4 x float> %v827, <4 x float> %v827, <4 x i32> <i32 0, i32 0, i32 0, i32 0>
%v829 = fmul contract <4 x float> %v825, %v828
%v830 = fcmp ogt float %v807, 0x0000000000000000
%v831 = select i1 %v830, <4 x float> %v829, <4 x float> <float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000, float 0x0000000000000000>
%v832 = add i64 %v229, %v805
%v833 = mul i64 %v16, 20
%v834 = mul i64 %v832, 40
%v835 = add i64 %v833, %v834
%v836 = add i64 %v835, 16
%v837 = getelementptr float, ptr %tensor4, i64 %v836
store <4 x float> %v831, ptr %v837, align 1
%v838 = add i64 %v805, 1
store i64 %v838, ptr %v803, align 1
%v839 = icmp slt i64 %v838, 16
br i1 %v839, label %v804, label %v840, !llvm.loop !16
v840:
%v841 = add i64 %v226, 1
store i64 %v841, ptr %v224, align 1
%v842 = icmp slt i64 %v841, 3
br i1 %v842, label %v225, label %v843, !llvm.loop !17
v843:
%v844 = add i64 %v16, 1
store i64 %v844, ptr %v11, align 1
%v845 = icmp slt i64 %v844, %v8
br i1 %v845, label %v15, label %v846, !llvm.loop !18
v846:
br label %v14
v14:
ret i32 0
}
declare <16 x float> @llvm.x86.avx512bf16.dpbf16ps.512(<16 x float>, <32 x bfloat>, <32 x bfloat>)
declare <16 x float> @llvm.arithmetic.fence.v16f32(<16 x float>)
!0 = distinct !{!0, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!1 = distinct !{!1, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!2 = distinct !{!2, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!3 = distinct !{!3, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!4 = distinct !{!4, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!5 = distinct !{!5, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!6 = distinct !{!6, !{!"llvm.loop.unroll.count", i32 2}, !{!"llvm.loop.isvectorized", i32 1}}
!7 = distinct !{!7, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!8 = distinct !{!8, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!9 = distinct !{!9, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!10 = distinct !{!10, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!11 = distinct !{!11, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!12 = distinct !{!12, !{!"llvm.loop.unroll.count", i32 2}, !{!"llvm.loop.isvectorized", i32 1}}
!13 = distinct !{!13, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!14 = distinct !{!14, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!15 = distinct !{!15, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!16 = distinct !{!16, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!17 = distinct !{!17, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
!18 = distinct !{!18, !{!"llvm.loop.unroll.disable"}, !{!"llvm.loop.isvectorized", i32 1}}
